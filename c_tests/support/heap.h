// Whether memory goes back to malloc.
#pragma once
#include "test.h"
#include <malloc.h>

// The checkers replace malloc and keep no such figure. They look for leaks themselves.
static inline long heap_in_use(void) {
    if (test_mode_is("asan") || test_mode_is("tsan") || test_mode_is("valgrind")) return 0;
    // arcrt-check keeps dead objects.
    if (test_mode_is("checked")) return 0;
    struct mallinfo2 heap = mallinfo2();
    return (long)(heap.uordblks + heap.hblkhd);
}

#define CHECK_HEAP_GROWTH(before, most_kib)                                                  \
    do {                                                                                     \
        long grown_ = (heap_in_use() - (before)) / 1024;                                     \
        CHECK_MSG(grown_ <= (most_kib), "the heap kept %ld KiB, expected %d at most", grown_, \
                  most_kib);                                                                 \
    } while (0)
