// A gallery is one program with several scenarios. Run with a scenario's name, it plays that one;
// run with none, it plays each in a child under the checks and looks at the reports.
#pragma once

#include "test.h"

enum { FOUND = 23 };

// Keeps a scenario's frames apart, and on the stack, at any optimisation level.
#define OWN_FRAME __attribute__((noinline))
#define NO_TAIL_CALL __asm__ volatile("" ::: "memory")

#define PLAY_IF_NAMED(scenario)                                \
    if (argc > 1 && strcmp(argv[1], #scenario) == 0) {         \
        scenario();                                            \
        return 0;                                              \
    }

static inline int occurrences(const char *text, const char *part) {
    int count = 0;
    while ((text = strstr(text, part))) count++, text++;
    return count;
}

static inline const char *counted_reports(Outcome outcome, const char *scenario, int findings) {
    CHECK_MSG(outcome.status == (findings ? FOUND : 0) &&
                  occurrences(outcome.err, "What to do:") == findings && (findings || !*outcome.err),
              "%s should have %d findings, but ended with status %d and signal %d after:\n%s",
              scenario, findings, outcome.status, outcome.signal, outcome.err);
    return outcome.err;
}

// Returns the reports, of which there must be exactly `findings`.
static inline const char *reports_of(const char *scenario, int findings) {
    return counted_reports(run_self(scenario, "ARCRT_CHECK=all", NULL), scenario, findings);
}

// The same where warnings count too. `checks` sets ARCRT_CHECK.
static inline const char *strict_reports_of(const char *checks, const char *scenario, int findings) {
    return counted_reports(run_self(scenario, checks, "ARCRT_CHECK_STRICT=YES", NULL), scenario, findings);
}

static inline void check_in_order(const char *file, int line, const char *text, const char **parts) {
    for (const char *rest = text; *parts; rest += strlen(*parts++))
        if (!(rest = strstr(rest, *parts))) test_fail(file, line, "no \"%s\" in its place in:\n%s", *parts, text);
}

#define CHECK_IN_ORDER(text, ...) \
    check_in_order(__FILE__, __LINE__, (text), (const char *[]){__VA_ARGS__, NULL})
#define CHECK_FINDS(scenario, ...) CHECK_IN_ORDER(reports_of(#scenario, 1), __VA_ARGS__)
#define CHECK_SILENT(scenario) reports_of(#scenario, 0)
