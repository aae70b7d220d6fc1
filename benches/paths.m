// Each memory path by itself: in a process with one thread, beside an idle second thread, and on
// two threads at once. The floors are what the hardware and malloc take for the same job.
#include "support/operations.h"
#include "support/root.h"
#include <objc/objc-arc.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { BATCH = 10000 };

static void do_nothing(void) {}

static void call_empty_function(long count) {
    void (*volatile function)(void) = do_nothing;
    while (count--) function();
}

static void lock_twice(long count) {
    static atomic_long word;
    while (count--) {
        atomic_fetch_add(&word, 1);
        atomic_fetch_sub(&word, 1);
    }
}

static void malloc_and_free(long count) {
    while (count--) {
        void *volatile block = malloc(3 * sizeof(id));
        free(block);
    }
}

typedef enum { NO_FLOOR, TWO_CALLS, COUNTING, ALLOCATION, FLOORS } Floor;

static const struct {
    const char *name;
    Work *work;
    Floor floor;
    bool in_parallel;
} paths[] = {
    {"retain and release", retain_and_release, COUNTING, true},
    {"strong store", store_strong, COUNTING, false},
    {"create and free", create_and_free, ALLOCATION, true},
    {"create, autorelease and drain", create_and_autorelease, ALLOCATION, false},
    {"pool push and pop", push_and_pop, TWO_CALLS, false},
    {"return and claim", return_and_claim, COUNTING, false},
    {"weak load", load_weak, COUNTING, true},
    {"create, refer weakly and free", create_with_weak_reference, ALLOCATION, true},
    {"atomic getter", get_atomic_property, COUNTING, false},
    {"atomic setter", set_atomic_property, COUNTING, false},
    {"create, associate and free", create_with_association, ALLOCATION, true},
    {"block copy and release", copy_and_release_block, ALLOCATION, false},
    {"`@synchronized`", synchronize, TWO_CALLS, false},
};

static double on_this_thread(Work *work) { return best_time(work, BATCH); }

static double on_two_threads(Work *work) {
    return 2 * run_together(work, BATCH, 2, 0.1).per_operation;
}

static void time_paths(const char *setting, double (*time)(Work *), const double *floors) {
    for (size_t i = 0; i < LENGTH(paths); i++) {
        if (time == on_two_threads && !paths[i].in_parallel) continue;
        char name[100];
        snprintf(name, sizeof name, "%s: %s", setting, paths[i].name);
        print_cost(name, "ns", time(paths[i].work), floors[paths[i].floor]);
        require(objects_outstanding() == 0, "every object is freed once");
    }
}

static double bytes_per_object(void) {
    static id objects[100000];
    size_t before = heap_in_use();
    for (size_t i = 0; i < LENGTH(objects); i++) objects[i] = [Pair alloc];
    size_t after = heap_in_use();
    for (size_t i = 0; i < LENGTH(objects); i++) objc_release(objects[i]);
    return (double)(after - before) / LENGTH(objects);
}

int main(void) {
    double call = on_this_thread(call_empty_function), locked = on_this_thread(lock_twice);
    double floors[FLOORS] = {
        [TWO_CALLS] = 2 * call,
        [COUNTING] = 2 * call,
        [ALLOCATION] = on_this_thread(malloc_and_free),
    };
    print_fact("floor: an empty call", "ns", call);
    print_fact("floor: two locked instructions", "ns", locked);
    print_fact("floor: malloc and free", "ns", floors[ALLOCATION]);
    time_paths("one thread", on_this_thread, floors);

    start_idle_thread();
    floors[COUNTING] = locked;
    time_paths("threaded", on_this_thread, floors);
    time_paths("parallel", on_two_threads, floors);
    print_cost("heap for an object of three words", "bytes", bytes_per_object(), 0);
}
