// The child of a fork can use all of the runtime, whatever other threads were doing in it.
// skip: asan (its allocator can be left locked in the child)
#include "isa_fields.h"
#include "racing.h"

enum { WORKERS = 3 };

static char key;
static id owner, value, raw, weak;
static long pair[2];
static atomic_bool is_over;

static void assign(void *to, const void *from) { memcpy(to, from, sizeof pair); }

static void use_everything(void) {
    void *pool = objc_autoreleasePoolPush();
    id own;
    objc_initWeak(&own, owner);
    CHECK(weak_target(&own) == owner && weak_target(&weak) == owner);
    objc_destroyWeak(&own);
    objc_release(objc_retain(raw));
    objc_setAssociatedObject(owner, &key, value, OBJC_ASSOCIATION_RETAIN);
    CHECK_PTR_EQ(objc_getAssociatedObject(owner, &key), value);
    objc_setProperty_atomic(owner, NULL, value, offsetof(Probe, held));
    CHECK_PTR_EQ(objc_getProperty(owner, NULL, offsetof(Probe, held), YES), value);
    long copy[2];
    objc_copyStruct(copy, pair, sizeof pair, YES, NO);
    objc_copyCppObjectAtomic(copy, pair, assign);
    CHECK(objc_sync_enter(owner) == 0 && objc_sync_exit(owner) == 0);
    CHECK(SEND(id, objc_autorelease(new_probe()), "self"));
    _objc_registerTaggedPointerClass(3, (Class)objc_getClass("Probe"));
    objc_autoreleasePoolPop(pool);
}

static void initialize(METHOD) { mark('i'); }

static void in_the_child(void) {
    alarm(30);
    use_everything();
    Class cls = subclass(probe_class(), "Newborn");
    ADD_METHOD(metaclass(cls), "initialize", initialize);
    objc_release(new_instance(cls));
    CHECK_TRAIL("i");
}

static void work(void) {
    for (long round = 0; !is_over; round++) {
        use_everything();
        if (round % 100 == 0) sched_yield();
    }
}

int main(void) {
    owner = new_probe(), value = new_probe(), raw = new_raw_probe();
    objc_initWeak(&weak, owner);
    // A class whose +initialize is running on another thread is the one thing lost to the child.
    use_everything();
    pthread_t workers[WORKERS];
    for (int i = 0; i < WORKERS; i++) workers[i] = start_thread(work);
    for (long forks = 2 + scaled(40); forks > 0; forks--)
        CHECK_EXITED(run_in_child(in_the_child), 0);
    is_over = true;
    for (int i = 0; i < WORKERS; i++) join(workers[i]);
    CHECK_ALIVE(3);
    CHECK_EQ(count_of(value), 3);
}
