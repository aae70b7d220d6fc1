// The runtime's constructor runs while another thread is in dlopen of an Objective-C library, which
// needs the runtime in its turn. Neither may wait for the other.
// plugin: parts/slow_plugin.m
// skip: asan tsan (they cannot start a thread this early)
#include <objc/runtime.h>
#include "opener.h"

static void begin(void) { begin_opening("libslow_plugin.so"); }

__attribute__((used, section(".preinit_array"))) static void (*before_all)(void) = begin;

int main(int argc, char **argv) {
    (void)argv;
    SEL (*selector_in_plugin)(void) = dlsym(finish_opening(), "selector_in_plugin");
    CHECK(sel_isEqual(selector_in_plugin(), sel_getUid("inSlowPlugin")));

    // Beside another blocks runtime there is more to do at start-up.
    if (argc > 1 || test_mode_is("aarch64")) return 0;
    // Under arcrt-check, the checked runtime must stay first.
    char preload[8192];
    const char *inherited = getenv("LD_PRELOAD");
    snprintf(preload, sizeof preload, "LD_PRELOAD=%s libBlocksRuntime.so.0", inherited ? inherited : "");
    Outcome outcome = run_self("again", preload, NULL);
    CHECK_EXITED(outcome, 0);
}
