// Counts calls of the allocator.
// uses: base
// skip: asan tsan valgrind checked (they use or replace the allocator)
#include "test.h"

#include <arcrt/Base.h>

void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);

static volatile long calls;

void *malloc(size_t size) { return calls++, __libc_malloc(size); }
void *calloc(size_t count, size_t size) { return calls++, __libc_calloc(count, size); }
void *realloc(void *memory, size_t size) { return calls++, __libc_realloc(memory, size); }

// The early passes also fill the method caches, which can take more than one.
static long calls_in(void (^body)(void)) {
    long before = 0;
    for (int pass = 0; pass < 8; pass++) {
        @autoreleasepool {
            before = calls;
            body();
        }
    }
    return calls - before;
}

int main(void) {
    CHECK_EQ(calls_in(^{ [NSString stringWithFormat:@"%@%d%.1f%@", @"f", 1, 2.0, @3]; }), 0);
    CHECK_EQ(calls_in(^{ [[[NSString alloc] initWithUTF8String:"fun"] release]; }), 0);
    CHECK_EQ(calls_in(^{ [@42 compare:@0.5], [[NSDate date] hash]; }), 0);
    CHECK_EQ(calls_in(^{ [NSString stringWithFormat:@"a longer string %d", 1]; }), 1);
    CHECK_EQ(calls_in(^{ [NSNumber numberWithDouble:0.1]; }), 1);
    long growths = calls_in(^{
        NSMutableString *string = [NSMutableString string];
        for (int i = 0; i < 100000; i++) [string appendString:i == 500 ? @"é" : @"ab"];
    });
    CHECK_MSG(growths > 1 && growths < 25, "%ld allocations", growths);
}
