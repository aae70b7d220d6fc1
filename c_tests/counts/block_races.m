// Threads copy and release blocks that share a __block variable. They all keep seeing the one
// variable, and what the blocks hold is released once, with the last of them.
#include "probe.h"
#include "racing.h"
#include <Block.h>

enum { THREADS = 4 };

typedef long (^Adder)(long);

static Adder (^copy_an_adder)(void);

static void make_blocks(void) {
    __block atomic_long sum = 0;
    id captured = new_probe();
    copy_an_adder = Block_copy(^{
        return Block_copy(^(long amount) {
            CHECK(is_alive(captured));
            return atomic_fetch_add_explicit(&sum, amount, memory_order_relaxed) + amount;
        });
    });
    // The stack frame, too, now sees the variable on the heap.
    sum = 7;
    objc_release(captured);
}

static void copy_add_and_release(int index) {
    for (long round = scaled(30000); round > 0; round--) {
        // The block calls and the object calls work on the same count.
        id maker = index % 2 ? objc_retain((id)copy_an_adder) : (id)Block_copy(copy_an_adder);
        Adder add = copy_an_adder();
        add(1);
        Block_release(add);
        if (round % 2) objc_release(maker);
        else _Block_release(maker);
    }
}

int main(void) {
    make_blocks();
    race(THREADS, copy_add_and_release);
    Adder last = copy_an_adder();
    Block_release(copy_an_adder);
    CHECK_EQ(last(0), 7 + THREADS * scaled(30000));
    Block_release(last);
    CHECK_ALIVE(0);
}
