// Counting never waits for another thread's +initialize, and never leaves one for a later call.
// leaks: Plain Custom (each case leaves its shared instance)
#include "probe.h"
#include "racing.h"

static id shared;
static const char *expected_messages;

static void count_in_every_way(void) {
    id weak;
    void *pool = objc_autoreleasePoolPush();
    objc_release(objc_retain(shared));
    objc_retainAutorelease(shared);
    objc_autoreleasePoolPop(pool);
    CHECK_TRAIL(expected_messages);

    pool = objc_autoreleasePoolPush();
    objc_retainAutoreleaseReturnValue(shared);
    objc_initWeak(&weak, shared);
    CHECK_PTR_EQ(weak_target(&weak), shared);
    objc_destroyWeak(&weak);
    objc_autoreleasePoolPop(pool);
    trail[0] = '\0';
}

static int workers;

// The child has no thread that could finish the method.
static void count_here_and_in_a_child(void) {
    count_in_every_way();
    CHECK_EXITED(run_in_child(count_in_every_way), 0);
}

static void wait_for_a_worker(METHOD) {
    on_another_thread(count_here_and_in_a_child);
    workers++;
}

static Class initialised_by(Class superclass, const char *name, void (*method)(id, SEL)) {
    Class class = objc_allocateClassPair(superclass, name, 0);
    ADD_METHOD(metaclass(class), "initialize", method);
    objc_registerClassPair(class);
    return class;
}

static void count_while_initialising(Class busy, Class of_instance, const char *messages) {
    shared = new_instance(of_instance);
    expected_messages = messages;
    workers = 0;
    class_getMethodImplementation(busy, sel_registerName("dealloc"));
    CHECK_EQ(workers, 1);
    CHECK_EQ(count_of(shared), 1);
}

static void never_waits(void) {
    Class plain = initialised_by(probe_class(), "Plain", wait_for_a_worker);
    count_while_initialising(plain, plain, "");
    Class custom = initialised_by(marking_class(), "Custom", wait_for_a_worker);
    count_while_initialising(custom, custom, "+-+a-");

    // The subclass cannot begin yet, but its override counts.
    Class parent = initialised_by(probe_class(), "Parent", wait_for_a_worker);
    Class child = objc_allocateClassPair(parent, "Child", 0);
    ADD_METHOD(child, "retain", marked_retain);
    objc_registerClassPair(child);
    count_while_initialising(parent, child, "++");
}

static void note_initialize(METHOD) { mark('i'); }

static void return_unclaimed(id value) {
    void *pool = objc_autoreleasePoolPush();
    objc_autoreleaseReturnValue(value);
    CHECK_TRAIL("i");
    objc_autoreleasePoolPop(pool);
    CHECK_TRAIL("");
}

static void leaves_nothing_for_later(void) {
    // The first return of a thread takes a slower way than the rest.
    return_unclaimed(new_instance(initialised_by(probe_class(), "First", note_initialize)));
    return_unclaimed(new_instance(initialised_by(probe_class(), "Second", note_initialize)));

    Class counted = objc_allocateClassPair(probe_class(), "CountedClass", 0);
    ADD_METHOD(metaclass(counted), "autorelease", return_self);
    objc_registerClassPair(counted);
    class_getMethodImplementation(counted, sel_registerName("dealloc"));
    return_unclaimed((id)initialised_by(counted, "Third", note_initialize));
}

int main(void) {
    leaves_nothing_for_later();
    never_waits();
}
