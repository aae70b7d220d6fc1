// A weak reference to a heap block gives it for as long as it is owned, also when the load races
// the last release. One to a global block lasts.
#include "probe.h"
#include "racing.h"
#include <Block.h>

typedef bool (^Check)(void);

static id weak;
static atomic_bool is_over;

static Check new_block(void) {
    id captured = new_probe();
    Check block = Block_copy(^{ return is_alive(captured); });
    objc_release(captured);
    return block;
}

static void call_if_there(void) {
    Check block = (Check)objc_loadWeakRetained(&weak);
    CHECK(!block || (block() && block()));
    objc_release((id)block);
}

static void replace_or_call(int index) {
    for (long round = scaled(30000); index == 0 && round > 0; round--) {
        Check block = new_block();
        objc_storeWeak(&weak, (id)block);
        call_if_there();
        Block_release(block);
    }
    if (index == 0) is_over = true;
    for (long round = 0; !is_over; round++) {
        call_if_there();
        if (round % 64 == 0) sched_yield();
    }
}

int main(void) {
    Check block = new_block(), global = ^{ return (bool)true; };
    objc_initWeak(&weak, (id)block);
    CHECK_PTR_EQ(weak_target(&weak), block);
    CHECK_ALIVE(1);
    Block_release(block);
    CHECK(!weak);

    objc_storeWeak(&weak, (id)global);
    release_times((id)global, 2);
    CHECK_PTR_EQ(weak_target(&weak), global);

    race(3, replace_or_call);
    CHECK(!weak);
    CHECK_ALIVE(0);
}
