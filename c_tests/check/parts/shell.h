// For tests that run commands as a user would. $CHECKER is arcrt-check, and $FAULTY is faulty.c.
#pragma once

#include "gallery.h"

static inline Outcome shell(const char *script) {
    return run_program((const char *[]){"sh", "-c", script, NULL}, NULL);
}

static inline const char *output_of(const char *script) {
    Outcome outcome = shell(script);
    CHECK_EXITED(outcome, 0);
    return outcome.out;
}

// The standard error of a script that must end with `status`.
static inline const char *errors_of(const char *script, int status) {
    Outcome outcome = shell(script);
    CHECK_MSG(outcome.status == status, "%s\nended with status %d and signal %d after:\n%s", script,
              outcome.status, outcome.signal, outcome.err);
    return outcome.err;
}

static inline const char *enter_scratch_folder(void) {
    char *scratch = (char *)test_path("scratch.XXXXXX");
    CHECK(mkdtemp(scratch) && chdir(scratch) == 0);
    setenv("CHECKER", build_path("bin/arcrt-check"), true);
    setenv("FAULTY", test_path("faulty"), true);
    return scratch;
}

static inline void remove_folder(const char *folder) {
    CHECK_EXITED(run_program((const char *[]){"rm", "-r", folder, NULL}, NULL), 0);
}
