// libdispatch arrives by dlopen, so the runtime may first meet it in the middle of a work item.
// peer: libdispatch
// with: ../support/tracked.m
// plugin: parts/waiting_plugin.m
// skip: tsan (it cannot see libdispatch's own orderings)
#include "parts/temporaries.h"
#include <dlfcn.h>
#include <stdatomic.h>

static void *library;
#define OPENED(name) (*(__typeof__(&name))dlsym(library, #name))

static void open_library(const char *name) {
    library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    CHECK_MSG(library, "%s", dlerror());
}

static void run_on_workers(int items, dispatch_function_t work) {
    dispatch_group_t group = OPENED(dispatch_group_create)();
    dispatch_queue_t queue = OPENED(dispatch_get_global_queue)(0, 0);
    for (int i = 0; i < items; i++) OPENED(dispatch_group_async_f)(group, queue, NULL, work);
    OPENED(dispatch_group_wait)(group, DISPATCH_TIME_FOREVER);
}

static void alone(void) {
    run_on_workers(ITEMS, make_temporary);
    check_temporaries_die(0);
}

static void make_in_own_pool_then_outside(void *unused) {
    @autoreleasepool {
        make_temporary(unused);
    }
    make_temporary(unused);
}

static void after_a_pool_of_its_own(void) {
    run_on_workers(1, make_in_own_pool_then_outside);
    check_temporaries_die(0);
}

static void return_unclaimed(void *unused) {
    (void)unused;
    objc_autoreleaseReturnValue([Temporary new]);
}

static void with_only_a_return_value(void) {
    run_on_workers(1, return_unclaimed);
    check_temporaries_die(0);
}

static void call_context(void *work, size_t index) {
    (void)index;
    ((dispatch_function_t)work)(NULL);
}

// libdispatch ends such an item by popping a pool that it could not push.
static void run_here_with_pool_for_item(dispatch_function_t work) {
    dispatch_queue_t queue = OPENED(dispatch_queue_create)(
        "each", OPENED(dispatch_queue_attr_make_with_autorelease_frequency)(
                    DISPATCH_QUEUE_SERIAL, DISPATCH_AUTORELEASE_FREQUENCY_WORK_ITEM));
    OPENED(dispatch_apply_f)(1, queue, work, call_context);
}

static void nest_in_a_pool(void *unused) {
    @autoreleasepool {
        run_here_with_pool_for_item(make_temporary);
        make_temporary(unused);
    }
    CHECK_LIVE(0);
}

static void inside_a_workers_pool(void) { run_on_workers(1, nest_in_a_pool); }

static void start_a_worker(void *unused) {
    (void)unused;
    run_on_workers(1, make_temporary);
}

static void around_the_callers_objects(void) {
    make_temporary(NULL);
    run_here_with_pool_for_item(start_a_worker);
    check_temporaries_die(1);
    CHECK_EQ(objc_arc_autorelease_count_np(), 1);
}

static atomic_int own_pushes;

static void *own_push(void) {
    own_pushes++;
    return objc_autoreleasePoolPush();
}

static void with_the_programs_hooks(void) {
    OPENED(_dispatch_begin_NSAutoReleasePool) = own_push;
    OPENED(_dispatch_end_NSAutoReleasePool) = objc_autoreleasePoolPop;
    alone();
    CHECK(own_pushes > 0);
    CHECK(dlopen("libwaiting_plugin.so", RTLD_NOW));
    CHECK(OPENED(_dispatch_begin_NSAutoReleasePool) == own_push);
    CHECK(OPENED(_dispatch_end_NSAutoReleasePool) == objc_autoreleasePoolPop);
}

static void *no_push(void) { return NULL; }

static void with_one_of_the_programs_hooks(void) {
    OPENED(_dispatch_begin_NSAutoReleasePool) = no_push;
    run_on_workers(1, make_temporary);
    CHECK(!OPENED(_dispatch_end_NSAutoReleasePool));
}

void work_for_plugin(void *unused) { make_temporary(unused); }

static void with_a_plugin(void) { check_temporaries_die(0); }

static const struct {
    const char *name, *library;
    void (*run)(void);
    bool always_has_a_pool;
} cases[] = {
#define CASE(run, library, always_has_a_pool) {#run, library, run, always_has_a_pool}
    CASE(alone, "libdispatch.so", true),
    CASE(after_a_pool_of_its_own, "libdispatch.so", true),
    CASE(with_only_a_return_value, "libdispatch.so", true),
    CASE(inside_a_workers_pool, "libdispatch.so", true),
    CASE(around_the_callers_objects, "libdispatch.so", false),
    CASE(with_the_programs_hooks, "libdispatch.so", true),
    CASE(with_one_of_the_programs_hooks, "libdispatch.so", false),
    CASE(with_a_plugin, "libwaiting_plugin.so", true),
};

int main(int argc, char **argv) {
    CHECK(!dlopen("libdispatch.so", RTLD_NOW | RTLD_NOLOAD));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        if (argc == 1) {
            CHECK_EXITED(run_self(cases[i].name, "ARCRT_CHECK=", NULL), 0);
            if (cases[i].always_has_a_pool) check_no_pool_is_missed(cases[i].name);
        } else if (strcmp(argv[1], cases[i].name) == 0) {
            open_library(cases[i].library);
            cases[i].run();
        }
    }
}
