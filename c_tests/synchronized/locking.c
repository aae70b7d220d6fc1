// objc_sync_* is a recursive lock for each address.
#include "heap.h"
#include "probe.h"
#include "racing.h"

enum { NOT_OWNER = -1, MANY = 5000 };

static id object;

static void finds_it_held(void) {
    CHECK(!objc_sync_try_enter(object));
    CHECK_EQ(objc_sync_exit(object), NOT_OWNER);
}

static void finds_it_free(void) {
    CHECK(objc_sync_try_enter(object));
    CHECK_EQ(objc_sync_exit(object), 0);
}

static void is_recursive(id value) {
    object = value;
    CHECK_EQ(objc_sync_exit(object), NOT_OWNER);
    CHECK_EQ(objc_sync_enter(object), 0);
    CHECK(objc_sync_try_enter(object));
    CHECK_EQ(objc_sync_enter(object), 0);
    for (int depth = 3; depth > 0; depth--) {
        on_another_thread(finds_it_held);
        CHECK_EQ(objc_sync_exit(object), 0);
    }
    CHECK_EQ(objc_sync_exit(object), NOT_OWNER);
    on_another_thread(finds_it_free);
}

static id address(long number) { return (id)(0x10000 + 16 * number); }

static void only_the_odd_are_held(void) {
    for (long i = 0; i < MANY; i++) {
        object = address(i);
        (i % 2 ? finds_it_held : finds_it_free)();
    }
}

static void many_at_once_in_any_order(void) {
    for (long i = 0; i < MANY; i++) objc_sync_enter(address(i));
    for (long i = 0; i < MANY; i += 2) CHECK_EQ(objc_sync_exit(address(i)), 0);
    on_another_thread(only_the_odd_are_held);
    for (long i = MANY - 1; i > 0; i -= 2) CHECK_EQ(objc_sync_exit(address(i)), 0);
}

static void unused_locks_take_no_memory(void) {
    long before = heap_in_use();
    for (long i = scaled(200000); i > 0; i--) {
        object = address(i);
        finds_it_free();
    }
    CHECK_HEAP_GROWTH(before, 64);
}

static long totals[2];

static void add_under_nested_locks(int index) {
    for (long round = scaled(20000); round > 0; round--) {
        long *total = &totals[index % 2];
        objc_sync_enter((id)total);
        long seen = *total;
        objc_sync_enter((id)total);
        if (round % 1000 == 0) sched_yield();
        CHECK_EQ(objc_sync_exit((id)total), 0);
        *total = seen + 1;
        CHECK_EQ(objc_sync_exit((id)total), 0);
    }
}

// More locks than stripes, so that some lines of waiters are mixed.
enum { LINES = 66, LINE_LENGTH = 2 };
static _Atomic int arrivals;
static long served[LINES];

static void *wait_in_line(void *count) {
    arrivals++;
    objc_sync_enter(count);
    ++*(long *)count;
    CHECK_EQ(objc_sync_exit(count), 0);
    return NULL;
}

static void each_lock_serves_its_own_line(void) {
    pthread_t threads[LINES][LINE_LENGTH];
    for (int line = 0; line < LINES; line++) {
        objc_sync_enter((id)&served[line]);
        for (int i = 0; i < LINE_LENGTH; i++)
            CHECK_EQ(pthread_create(&threads[line][i], NULL, wait_in_line, &served[line]), 0);
        while (arrivals < (line + 1) * LINE_LENGTH) sched_yield();
    }
    for (int line = LINES - 1; line >= 0; line--) {
        CHECK_EQ(served[line], 0);
        CHECK_EQ(objc_sync_exit((id)&served[line]), 0);
        for (int i = 0; i < LINE_LENGTH; i++) pthread_join(threads[line][i], NULL);
        CHECK_EQ(served[line], LINE_LENGTH);
    }
}

int main(void) {
    id marking = new_instance(marking_class());
    is_recursive(marking);
    CHECK_TRAIL("");
    objc_release(marking);
    is_recursive((id)probe_class());
    is_recursive(tagged_value(5));
    is_recursive(address(0));

    CHECK(objc_sync_enter(nil) == 0 && objc_sync_exit(nil) == 0 && objc_sync_exit(nil) == 0);
    CHECK(objc_sync_try_enter(nil));

    many_at_once_in_any_order();
    unused_locks_take_no_memory();
    each_lock_serves_its_own_line();
    race(6, add_under_nested_locks);
    CHECK_EQ(totals[0], 3 * scaled(20000));
    CHECK_EQ(totals[1], 3 * scaled(20000));
}
