// A C program that uses blocks and never a class or a selector.
// cflags: -x c -fblocks
// skip: checked (it sets the checks up itself)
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
}
