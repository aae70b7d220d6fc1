// A C program that uses blocks and never a class or a selector.
// cflags: -x c -fblocks
// checks: own
#include "parts/gallery.h"
#include <Block.h>

OWN_FRAME static void over_release(void) {
    int captured = getpid();
    int (^block)(void) = Block_copy(^{ return captured; });
    Block_release(block);
    Block_release(block);
    NO_TAIL_CALL;
}

int main(int argc, char **argv) {
    PLAY_IF_NAMED(over_release);
    CHECK_FINDS(over_release, "release of a block that is already dead", "over_release blocks_alone.m:");

    // Linked statically, the program has a second runtime under arcrt-check, and only one may start.
    if (test_mode_is("qemu") || test_mode_is("asan") || test_mode_is("tsan") || test_mode_is("valgrind")) return 0;
    const char *command[] = {build_path("bin/arcrt-check"), "--census", test_variable("TEST_PROGRAM"), "over_release", NULL};
    Outcome outcome = run_program(command, NULL);
    CHECK_EXITED(outcome, FOUND);
    CHECK_EQ(occurrences(outcome.err, "alive at exit"), 1);
}
