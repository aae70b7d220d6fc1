// For tests that need a fresh process: main calls PLAY_SCENARIO for each function, and the test
// then names one of them to `run_self`.
#pragma once
#include "test.h"

#define PLAY_SCENARIO(arguments, function) \
    if ((arguments)[1] && !strcmp((arguments)[1], #function)) return function(), 0

// What a scenario that must end well writes to stderr under one variable.
static inline const char *reports_of(const char *scenario, const char *variable) {
    Outcome outcome = run_self(scenario, variable, NULL);
    CHECK_EXITED(outcome, 0);
    return outcome.err;
}

// The same for a scenario that must abort.
static inline const char *fatal_reports_of(const char *scenario, const char *variable) {
    Outcome outcome = run_self(scenario, variable, NULL);
    CHECK_KILLED(outcome, SIGABRT);
    return outcome.err;
}
