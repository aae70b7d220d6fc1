// Whether memory goes back to malloc.
#pragma once
#include "test.h"
#include <malloc.h>
#if __has_include(<valgrind/memcheck.h>)
#include <valgrind/memcheck.h>
#endif

#ifdef __cplusplus
extern "C"
#endif
__attribute__((weak)) size_t __sanitizer_get_current_allocated_bytes(void);

// The sanitizers and valgrind replace malloc, so each is asked for its own figure.
static inline long heap_in_use(void) {
    // arcrt-check keeps dead objects on purpose, and looks for leaked ones itself.
    if (test_mode_is("checked")) return 0;
    if (__sanitizer_get_current_allocated_bytes) return __sanitizer_get_current_allocated_bytes();
#ifdef VALGRIND_COUNT_LEAKS
    if (RUNNING_ON_VALGRIND) {
        unsigned long lost, dubious, reachable, suppressed;
        VALGRIND_DO_QUICK_LEAK_CHECK;
        VALGRIND_COUNT_LEAKS(lost, dubious, reachable, suppressed);
        return lost + dubious + reachable + suppressed;
    }
#endif
    struct mallinfo2 heap = mallinfo2();
    return (long)(heap.uordblks + heap.hblkhd);
}

#define CHECK_HEAP_GROWTH(before, most_kib)                                                  \
    do {                                                                                     \
        long grown_ = (heap_in_use() - (before)) / 1024;                                     \
        CHECK_MSG(grown_ <= (most_kib), "the heap kept %ld KiB, expected %d at most", grown_, \
                  most_kib);                                                                 \
    } while (0)
