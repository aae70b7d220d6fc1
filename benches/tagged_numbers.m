// Tagged against heap numbers. Both go through the same methods; only the size of the value differs.
#include "support/measure.h"

#include <arcrt/Base.h>
#include <objc/objc-internal.h>

enum { SET_SIZE = 256, BATCH = 200 * SET_SIZE };

static const long TAGGED_BASE = 0, HEAP_BASE = 1L << 60;
static long base;
static NSNumber *numbers[SET_SIZE];

// Includes the number's death, since that is part of what a heap object costs.
static void create(long count) {
    Class class = [NSNumber class];
    for (long done = 0; done < count; done += SET_SIZE) {
        @autoreleasepool {
            for (long i = 0; i < SET_SIZE; i++) numbers[i] = [class numberWithLong:base + i];
        }
    }
}

static void read_values(long count) {
    long sum = 0;
    for (long i = 0; i < count; i++) sum += [numbers[i % SET_SIZE] longValue] - base;
    require(sum == count * (SET_SIZE - 1) / 2, "the values add up");
}

// What ARC code does when it takes a number from a variable into a local one and reads it.
static void hold_and_read(long count) {
    long sum = 0;
    for (long i = 0; i < count; i++) {
        NSNumber *number = objc_retain(numbers[i % SET_SIZE]);
        sum += [number longValue] - base;
        objc_release(number);
    }
    require(sum == count * (SET_SIZE - 1) / 2, "the values add up");
}

static double time_with(Work *work, long first_value) {
    base = first_value;
    @autoreleasepool {
        for (long i = 0; i < SET_SIZE; i++) numbers[i] = [NSNumber numberWithLong:base + i];
        require(_objc_isTaggedPointer(numbers[0]) == (base == TAGGED_BASE),
                "only small numbers are tagged");
        return best_time(work, BATCH);
    }
}

static void compare(const char *operation, Work *work) {
    print_fact(operation, "ns, tagged", time_with(work, TAGGED_BASE));
    print_fact(operation, "ns, on the heap", time_with(work, HEAP_BASE));
}

int main(void) {
    compare("create, and free with the pool", create);
    compare("read", read_values);
    compare("retain, read and release", hold_and_read);
}
