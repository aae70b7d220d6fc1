// A `free` that is looked up by its version is seen too, in a program that knows no other way round.
// checks: own
#include "parts/memory.h"
#include <dlfcn.h>

static void freed_twice(void) {
    void (*versioned)(void *) = dlvsym(RTLD_NEXT, "free", "GLIBC_2.2.5") ?: dlvsym(RTLD_NEXT, "free", "GLIBC_2.17");
    void *block = malloc(8);
    versioned(block);
    free(block);
}

int main(int argc, char **argv) {
    box_class();
    PLAY_IF_NAMED(freed_twice);
    CHECK_FINDS(freed_twice, "already freed");
}
