// While an object that counts for itself is being asked, its class may change, and its death waits.
#include "probe.h"
#include "racing.h"
#include <sys/resource.h>

static id object, weak;
static Class asked, bare;
static atomic_bool is_over;

static BOOL say_yes(METHOD) { return YES; }

// One class has every optional method, and the other has no counting method at all.
static void change_class_or_ask(int index) {
    while (index == 0 && !is_over) object_setClass(object, bare), object_setClass(object, asked);
    for (long i = scaled(100000); index == 1 && i > 0; i--) {
        id local;
        objc_initWeak(&local, object);
        objc_release(objc_retain(objc_loadWeakRetained(&local)));
        objc_release(object);
        objc_destroyWeak(&local);
    }
    is_over = true;
}

static void a_change_of_class_meanwhile(void) {
    bare = begin_root_class("Bare");
    asked = begin_root_class("Asked");
    ADD_METHOD(asked, "retain", probe_retain);
    ADD_METHOD(asked, "release", probe_release);
    ADD_METHOD(asked, "retainWeakReference", probe_retain_weak);
    ADD_METHOD(asked, "allowsWeakReference", say_yes);
    ADD_METHOD(asked, "_setWeaklyReferenced", return_self);
    objc_registerClassPair(bare);
    objc_registerClassPair(asked);
    object = new_instance(asked);
    race(2, change_class_or_ask);
    CHECK_EQ(count_of(object), 1);
    objc_release(object);
    CHECK_ALIVE(0);
}

static Cue is_being_asked;
static atomic_bool has_answered;

static BOOL refuse_slowly(METHOD) {
    give(&is_being_asked);
    usleep(200000);
    has_answered = true;
    return NO;
}

static void load(void) { CHECK(!objc_loadWeakRetained(&weak)); }

static long sleeps_so_far(void) {
    struct rusage usage;
    CHECK_EQ(getrusage(RUSAGE_THREAD, &usage), 0);
    return usage.ru_nvcsw;
}

static void a_death_sleeps_until_the_answer(void) {
    object = new_instance(overriding("Slow", "retainWeakReference", AS_IMP(refuse_slowly)));
    objc_initWeak(&weak, object);
    pthread_t loader = start_thread(load);
    await(&is_being_asked);
    long before = sleeps_so_far();
    objc_release(object);
    CHECK(has_answered);
    CHECK_MSG(sleeps_so_far() - before < 50, "it polled");
    join(loader);
    CHECK_ALIVE(0);
}

int main(void) {
    a_change_of_class_meanwhile();
    a_death_sleeps_until_the_answer();
}
