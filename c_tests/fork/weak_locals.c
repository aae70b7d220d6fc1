// A child may reuse or unmap the stacks of the threads that it does not have, with the weak variables
// on them. Until it does, those variables work.
// skip: tsan qemu (a child of a threaded process cannot start a thread there)
#include "probe.h"
#include "racing.h"

// Their stacks are more than glibc keeps for reuse.
enum { THREADS = 8, STACK_BYTES = 8 << 20 };

static id object, global, *_Atomic a_local;
static Cue is_ready, may_end;

// AddressSanitizer would move the locals off the thread's stack.
#define ON_THE_STACK __attribute__((no_sanitize_address))

ON_THE_STACK static void hold_a_weak_local(void) {
    id local;
    objc_initWeak(&local, object);
    a_local = &local;
    give(&is_ready);
    await(&may_end);
    CHECK_PTR_EQ(local, object);
    objc_destroyWeak(&local);
}

// The runtime never hears from this thread.
ON_THE_STACK static void lend_a_local(void) {
    id local = nil;
    a_local = &local;
    give(&is_ready);
    await(&may_end);
    CHECK_PTR_EQ(local, object);
    objc_destroyWeak(&local);
}

static void use_a_pool_and_lend_a_local(void) {
    void *pool = objc_autoreleasePoolPush();
    objc_autorelease(objc_retain(object));
    objc_autoreleasePoolPop(pool);
    lend_a_local();
}

static void nothing(void) {}

static void fill_the_stack(void) {
    volatile char bytes[4096];
    for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = 1;
}

static void free_after_the_stacks_are_gone(void) {
    id own;
    objc_initWeak(&own, object);
    on_another_thread(nothing);
    join(start_thread_with_stack(fill_the_stack, STACK_BYTES));
    objc_release(object);
    CHECK(!own && !global);
}

static void read_a_variable_that_was_left_behind(void) {
    CHECK_PTR_EQ(weak_target(a_local), object);
    CHECK_PTR_EQ(global, object);
    objc_release(object);
    CHECK(!weak_target(a_local));
    objc_destroyWeak(a_local);
}

// As a new thread might, that got the same stack.
static void keep_a_plain_local_there(void) {
    id *volatile place = a_local;
    *place = object;
    objc_release(object);
    CHECK_PTR_EQ(*place, object);
}

static void check_child(void (*body)(void)) {
    Outcome outcome = run_in_child(body);
    CHECK_EXITED(outcome, 0);
    CHECK_LACKS(outcome.err, "objc[");
}

static void fork_beside(void (*holder)(void)) {
    objc_initWeak(&global, object = new_probe());
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        threads[i] = start_thread_with_stack(holder, STACK_BYTES);
        await(&is_ready);
        if (holder != hold_a_weak_local) objc_storeWeak(a_local, object);
    }
    check_child(free_after_the_stacks_are_gone);
    check_child(read_a_variable_that_was_left_behind);
    // Nothing tells the runtime where a silent thread has its stack.
    if (holder != lend_a_local) check_child(keep_a_plain_local_there);
    for (int i = 0; i < THREADS; i++) give(&may_end);
    for (int i = 0; i < THREADS; i++) join(threads[i]);
    objc_release(object);
    CHECK_ALIVE(0);
}

static id one_for_each[THREADS];

static void free_each_after_the_stacks_are_gone(void) {
    on_another_thread(nothing);
    for (int i = 0; i < THREADS; i++) objc_release(one_for_each[i]);
}

ON_THE_STACK static void lend_a_local_for_any_object(void) {
    id local = nil;
    a_local = &local;
    give(&is_ready);
    await(&may_end);
    objc_destroyWeak(&local);
}

static void fork_beside_lone_variables(void) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        threads[i] = start_thread_with_stack(lend_a_local_for_any_object, STACK_BYTES);
        await(&is_ready);
        objc_storeWeak(a_local, one_for_each[i] = new_probe());
    }
    check_child(free_each_after_the_stacks_are_gone);
    for (int i = 0; i < THREADS; i++) give(&may_end);
    for (int i = 0; i < THREADS; i++) join(threads[i]);
    for (int i = 0; i < THREADS; i++) objc_release(one_for_each[i]);
}

int main(void) {
    fork_beside(hold_a_weak_local);
    fork_beside(use_a_pool_and_lend_a_local);
    fork_beside(lend_a_local);
    fork_beside_lone_variables();
}
