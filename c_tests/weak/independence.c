// No one lock covers all weak references: while a load is stuck in its object's own method, most
// other objects can still be used.
#include "probe.h"
#include "racing.h"

enum { OTHERS = 16 };

static id stuck_variable;
static Cue is_stuck, finished_one;

static BOOL retain_when_others_have_finished(METHOD) {
    for (int i = 0; i < OTHERS; i++) give(&is_stuck);
    // The rest may happen to share this object's table.
    for (int i = 0; i < OTHERS / 2; i++) await(&finished_one);
    mark('!');
    return _objc_rootTryRetain(self);
}

static id others[OTHERS];

static void load_or_work(int index) {
    if (index == OTHERS) return CHECK(weak_target(&stuck_variable));
    await(&is_stuck);
    id weak;
    objc_initWeak(&weak, others[index]);
    CHECK_PTR_EQ(weak_target(&weak), others[index]);
    objc_release(others[index]);
    CHECK(!weak);
    give(&finished_one);
}

int main(void) {
    IMP slow = AS_IMP(retain_when_others_have_finished);
    id stuck = new_instance(overriding("Slow", "retainWeakReference", slow));
    objc_initWeak(&stuck_variable, stuck);
    for (int i = 0; i < OTHERS; i++) others[i] = new_probe();
    race(OTHERS + 1, load_or_work);
    CHECK_TRAIL("!");
    objc_release(stuck);
    CHECK_ALIVE(0);
}
