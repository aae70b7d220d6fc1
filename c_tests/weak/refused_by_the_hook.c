// An object with a count of its own may be freed as soon as its weak variables are cleared, so a
// load that is under way must be done with it by then.
// skip: asan tsan valgrind checked (they have their own use for a fault, or for the object's memory)
#include "probe.h"
#include "racing.h"
#include <objc/hooks.h>
#include <sys/mman.h>

static id weak, guarded;
static Cue is_asking;
static atomic_bool is_cleared, was_touched_afterwards;

static void protect(int access) { CHECK_EQ(mprotect(guarded, sizeof(Probe), access), 0); }

// Holds up the load's next use of the object, to give the teardown time to overtake it.
static void on_touch(int signal UNUSED) {
    for (int i = 0; i < 100 && !is_cleared; i++) usleep(2000);
    was_touched_afterwards = is_cleared;
    protect(PROT_READ | PROT_WRITE);
}

static id refuse(id object UNUSED) {
    protect(PROT_READ);
    give(&is_asking);
    return nil;
}

static void load(void) { CHECK(!objc_loadWeakRetained(&weak)); }

static void teardown_waits(Class cls) {
    void *page = mmap(NULL, sizeof(Probe), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    guarded = objc_constructInstance(cls, page);
    objc_initWeak(&weak, guarded);
    signal(SIGSEGV, on_touch);
    _objc_weak_load = refuse;
    pthread_t loader = start_thread(load);
    await(&is_asking);
    CHECK(objc_delete_weak_refs(guarded));
    is_cleared = true;
    join(loader);
    signal(SIGSEGV, SIG_DFL);
    CHECK(!was_touched_afterwards);
}

static id release_and_refuse(id object) {
    _objc_rootRelease(object);
    CHECK(is_alive(object));
    return nil;
}

static void the_load_makes_the_last_release(Class cls) {
    objc_initWeak(&weak, new_instance(cls));
    _objc_weak_load = release_and_refuse;
    load();
    CHECK_ALIVE(0);
    CHECK(!weak);
}

int main(void) {
    Class cls = begin_root_class("SelfCounting");
    ADD_METHOD(cls, "retain", return_self);
    objc_registerClassPair(cls);
    teardown_waits(cls);
    the_load_makes_the_last_release(cls);
}
