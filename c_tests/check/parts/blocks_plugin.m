// It has no Objective-C in it, so the runtime does not keep it loaded.
// cflags: -x c -fblocks
#include <Block.h>

void *make_block(void) {
    __block int calls = 0;
    return Block_copy(^{ calls = calls + 1; });
}

void call_back(void (*function)(void)) {
    function();
    __asm__ volatile("");
}
