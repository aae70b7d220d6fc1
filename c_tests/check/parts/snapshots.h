// For the tests that run arcrt-heap.
#pragma once
#include "scenarios.h"

static inline Outcome shell(const char *script) {
    return run_program((const char *[]){"sh", "-c", script, NULL}, NULL);
}

// What a command that must succeed prints.
static inline const char *heap(const char *command) {
    char *script;
    CHECK(asprintf(&script, "arcrt-heap %s", command) > 0);
    Outcome outcome = shell(script);
    CHECK_EXITED(outcome, 0);
    CHECK_STR_EQ(outcome.err, "");
    return outcome.out;
}

// Also puts the tools on the path.
static inline void enter_scratch_folder(void) {
    char *folder = (char *)test_path("snapshots.XXXXXX"), *path;
    CHECK(mkdtemp(folder) && chdir(folder) == 0);
    CHECK(asprintf(&path, "%s:%s", build_path("bin"), getenv("PATH")) > 0);
    CHECK(setenv("PATH", path, 1) == 0);
}
