// Whichever library the loader finds first, all blocks are arcrt's.
// with: ../support/tracked.m
// ldflags: -Wl,--no-as-needed -l:libBlocksRuntime.so.0
// skip: aarch64 static (it needs the host's library, and the shared runtime)
#include "parts/copying.h"
#include <dlfcn.h>

static __typeof__(_Block_copy) *volatile in_variable = _Block_copy;

int main(int argc, char **argv) {
    (void)argv;
    check_copying();
    CHECK(in_variable == _Block_copy);
    // As a C library that is opened now would find it.
    CHECK(dlsym(RTLD_DEFAULT, "_Block_copy") == in_variable);
    if (argc > 1) return 0;
    const char *orders[] = {"LD_PRELOAD=libBlocksRuntime.so.0",
                            "LD_PRELOAD=libobjc.so.4.6 libBlocksRuntime.so.0"};
    for (int i = 0; i < 2; i++) {
        Outcome outcome = run_self("again", orders[i], "ASAN_OPTIONS=verify_asan_link_order=0", NULL);
        CHECK_EXITED(outcome, 0);
        CHECK_STR_EQ(outcome.out, "");
    }
}
