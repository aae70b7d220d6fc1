// The work items of a libdispatch that the program links have pools.
// peer: libdispatch
// with: ../support/tracked.m
// variant: -fno-pic -no-pie
// skip: tsan (it cannot see libdispatch's own orderings)
#include "parts/temporaries.h"

static void on_queue(dispatch_queue_t queue) {
    dispatch_group_t group = dispatch_group_create();
    for (int i = 0; i < ITEMS; i++) dispatch_group_async_f(group, queue, NULL, make_temporary);
    dispatch_group_wait(group, DISPATCH_TIME_FOREVER);
    check_temporaries_die(0);
    dispatch_release(group);
    dispatch_release(queue);
}

static void a_queue_can_ask_for_a_pool_for_each_item(void) {
    dispatch_queue_t queue = dispatch_queue_create(
        "each", dispatch_queue_attr_make_with_autorelease_frequency(
                    DISPATCH_QUEUE_SERIAL, DISPATCH_AUTORELEASE_FREQUENCY_WORK_ITEM));
    for (int i = 0; i < ITEMS; i++) {
        dispatch_async(queue, ^{
            make_temporary(NULL);
            CHECK_LIVE(1);
        });
    }
    dispatch_sync(queue, ^{
        CHECK_LIVE(0);
    });
    dispatch_release(queue);
}

static void synchronous_work_uses_the_callers_pool(void) {
    @autoreleasepool {
        dispatch_sync_f(dispatch_get_global_queue(0, 0), NULL, make_temporary);
        CHECK_LIVE(1);
    }
    CHECK_LIVE(0);
}

static void a_sources_handler_has_a_pool(void) {
    dispatch_semaphore_t fired = dispatch_semaphore_create(0);
    dispatch_source_t source = dispatch_source_create(DISPATCH_SOURCE_TYPE_DATA_ADD, 0, 0, NULL);
    dispatch_source_set_event_handler(source, ^{
        make_temporary(NULL);
        dispatch_semaphore_signal(fired);
    });
    dispatch_resume(source);
    dispatch_source_merge_data(source, 1);
    dispatch_semaphore_wait(fired, DISPATCH_TIME_FOREVER);
    check_temporaries_die(0);
    dispatch_source_cancel(source);
    dispatch_release(source);
}

static void the_main_queue_has_a_pool(void) {
    dispatch_async(dispatch_get_main_queue(), ^{
        make_temporary(NULL);
        dispatch_async(dispatch_get_global_queue(0, 0), ^{
            check_temporaries_die(0);
            exit(0);
        });
    });
    dispatch_main();
}

int main(int argc, char **argv) {
    (void)argv;
    // Without -fpic, naming the hooks moves them into this program.
    CHECK(_dispatch_begin_NSAutoReleasePool && _dispatch_end_NSAutoReleasePool);
    if (argc == 1) check_no_pool_is_missed("again");
    on_queue(dispatch_get_global_queue(0, 0));
    on_queue(dispatch_queue_create("serial", DISPATCH_QUEUE_SERIAL));
    on_queue(dispatch_queue_create("concurrent", DISPATCH_QUEUE_CONCURRENT));
    a_queue_can_ask_for_a_pool_for_each_item();
    synchronous_work_uses_the_callers_pool();
    a_sources_handler_has_a_pool();
    the_main_queue_has_a_pool();
}
