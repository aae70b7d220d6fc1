// Temporaries pile up until their pool is popped. An inner pool keeps the pile small.
// uses: base
// skip: asan tsan valgrind checked (they replace malloc, or hold on to dead objects)
#include <arcrt/Base.h>
#include <malloc.h>
#include <stdio.h>

enum { TEMPORARIES = 200000 };

static size_t start, peak;

static void make_temporary(int i) {
    [NSString stringWithFormat:@"temporary number %d", i];
    size_t in_use = i % 1000 == 999 ? mallinfo2().uordblks : 0;
    if (in_use > peak) peak = in_use;
}

static size_t peak_kib(bool with_inner_pool) {
    start = peak = mallinfo2().uordblks;
    @autoreleasepool {
        for (int i = 0; i < TEMPORARIES; i++) {
            if (with_inner_pool) {
                @autoreleasepool {
                    make_temporary(i);
                }
            } else {
                make_temporary(i);
            }
        }
    }
    return (peak - start) / 1024;
}

int main(void) {
    size_t without = peak_kib(false), with = peak_kib(true);
    printf("%d temporaries, one pool:   peak %zu KiB\n", TEMPORARIES, without);
    printf("%d temporaries, inner pool: peak %zu KiB\n", TEMPORARIES, with);
    return without > 100 * (with + 1) ? 0 : 1;
}
