// Autoreleased objects that can be counted.
#pragma once

#include "test.h"

#include <arcrt.h>
#include <malloc.h>

typedef struct {
    Class isa;
    void (*last_words)(void);
} Temporary;

static _Thread_local long living;

static void temporary_dies(id object) {
    living--;
    if (((Temporary *)object)->last_words) ((Temporary *)object)->last_words();
}

static inline Temporary *make_temporary(void) {
    static Class class;
    if (!class) class = arcrt_class_create("Temporary", sizeof(Temporary), temporary_dies);
    living++;
    return (Temporary *)objc_autorelease(arcrt_new(class));
}

// Call in each turn of a long run. False once it has run long enough.
static inline bool check_memory_is_flat(void) {
    static long turns, limit;
    static size_t early;
    if (!limit)
        limit = test_mode_is("qemu") || test_mode_is("valgrind") || test_mode_is("checked")
                    ? 20000
                    : 1000000;
    CHECK_EQ(living, 0);
    make_temporary();
    if (++turns == 1000) early = mallinfo2().uordblks;
    if (turns < limit) return true;
    // The checks hold on to dead objects.
    CHECK(test_mode_is("checked") || mallinfo2().uordblks < early + 16384);
    return false;
}
