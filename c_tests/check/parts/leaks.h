// For galleries of leaks, which are errors or warnings, and must each name their guilty line.
#pragma once

#include "gallery.h"

// Prints the place, which the scenario's report must then name.
#define GUILTY(...) (print_place(__FILE__, __LINE__), __VA_ARGS__)

static inline void print_place(const char *file, int line) {
    const char *slash = strrchr(file, '/');
    dprintf(STDOUT_FILENO, "%s:%d\n", slash ? slash + 1 : file, line);
}

// Returns the reports.
static inline const char *names_the_guilty(const char *scenario, Outcome outcome) {
    for (char *rest = strdup(outcome.out), *place; (place = strsep(&rest, "\n")) && *place;)
        CHECK_MSG(strstr(outcome.err, place), "%s should name %s, but has:\n%s", scenario, place, outcome.err);
    return outcome.err;
}

static inline const char *check_leaks(const char *scenario, Outcome outcome, int errors, int warnings) {
    CHECK_MSG(occurrences(outcome.err, " leaks: ") == errors && occurrences(outcome.err, " leaks (warning): ") == warnings &&
                  occurrences(outcome.err, "What to do:") == errors + warnings && (errors + warnings || !*outcome.err),
              "%s should have %d errors and %d warnings, but has:\n%s", scenario, errors, warnings, outcome.err);
    return names_the_guilty(scenario, outcome);
}

static inline const char *leaks_of(const char *scenario, int errors, int warnings) {
    Outcome outcome = run_self(scenario, "ARCRT_CHECK=all", NULL);
    const char *reports = check_leaks(scenario, outcome, errors, warnings);
    CHECK_EXITED(outcome, errors ? FOUND : 0);
    return reports;
}

#define CHECK_ERROR(scenario, ...) CHECK_IN_ORDER(leaks_of(#scenario, 1, 0), __VA_ARGS__)
#define CHECK_WARNING(scenario, ...) CHECK_IN_ORDER(leaks_of(#scenario, 0, 1), __VA_ARGS__)

// The scenario may have warnings, but must end well.
#define CHECK_NO_CYCLE(scenario)                                         \
    do {                                                                 \
        Outcome acyclic_ = run_self(#scenario, "ARCRT_CHECK=all", NULL); \
        CHECK_EXITED(acyclic_, 0);                                       \
        CHECK_LACKS(acyclic_.err, "retain cycle");                       \
    } while (0)
