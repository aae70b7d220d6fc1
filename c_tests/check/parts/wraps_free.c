// A preloaded library that stands in for only a part of the allocator.
// uses: nothing
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>

void free(void *block) { ((void (*)(void *))dlsym(RTLD_NEXT, "free"))(block); }
