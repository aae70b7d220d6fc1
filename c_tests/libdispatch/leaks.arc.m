// An object that only its own source's handler keeps is named. A block that waits its turn is not.
// peer: libdispatch
// uses: base
// env: ARCRT_CHECK_STRICT=1
// checks: own
#include "../check/parts/gallery.h"
#include <dispatch/dispatch.h>
#include <objc/NSObject.h>

@interface Poller : NSObject {
  @public
    dispatch_queue_t queue;
    dispatch_source_t source;
}
@end

static dispatch_semaphore_t signalled;
static Poller *kept;

static void await_signal(void) { dispatch_semaphore_wait(signalled, DISPATCH_TIME_FOREVER); }

@implementation Poller
- (instancetype)init {
    if ((self = [super init])) queue = dispatch_queue_create("poller", DISPATCH_QUEUE_SERIAL);
    return self;
}
- (void)poll {
    dispatch_semaphore_signal(signalled);
}
// It fires at once, and then not for an hour.
- (void)startTimer:(dispatch_block_t)handler {
    source = dispatch_source_create(DISPATCH_SOURCE_TYPE_TIMER, 0, 0, queue);
    dispatch_source_set_timer(source, DISPATCH_TIME_NOW, 3600 * NSEC_PER_SEC, 0);
    dispatch_source_set_event_handler(source, handler);
    dispatch_resume(source);
    await_signal();
    dispatch_sync(queue, ^{
    });
}
- (void)startTimer {
    [self startTimer:^{ [self poll]; }];
}
- (void)dealloc {
    if (source) dispatch_source_cancel(source), dispatch_release(source);
    dispatch_release(queue);
}
@end

OWN_FRAME static void timer(void) { [[Poller new] startTimer]; }

OWN_FRAME static void reader(void) {
    Poller *poller = [Poller new];
    int ends[2];
    CHECK_EQ(pipe(ends), 0);
    poller->source = dispatch_source_create(DISPATCH_SOURCE_TYPE_READ, ends[0], 0, poller->queue);
    dispatch_source_set_event_handler(poller->source, ^{ [poller poll]; });
    dispatch_resume(poller->source);
}

OWN_FRAME static void cancel_handler(void) {
    Poller *poller = [Poller new];
    poller->source = dispatch_source_create(DISPATCH_SOURCE_TYPE_DATA_ADD, 0, 0, poller->queue);
    dispatch_source_set_cancel_handler(poller->source, ^{ [poller poll]; });
    dispatch_resume(poller->source);
}

OWN_FRAME static void weak_handler(void) {
    Poller *poller __attribute__((objc_precise_lifetime)) = [Poller new];
    __weak Poller *weak = poller;
    [poller startTimer:^{ [weak poll]; }];
}

OWN_FRAME static void still_wanted(void) { [kept = [Poller new] startTimer]; }

OWN_FRAME static void cancelled(void) {
    Poller *poller = [Poller new];
    [poller startTimer];
    dispatch_source_cancel(poller->source);
}

// The queue is stuck, so the source has not yet let go of its handler.
OWN_FRAME static void cancelled_behind_other_work(void) {
    Poller *poller = [Poller new];
    [poller startTimer];
    dispatch_suspend(poller->queue);
    dispatch_source_cancel(poller->source);
}

// Each block owns an object, which points to the queue that the block waits in.
OWN_FRAME static void waiting(void) {
    Poller *suspended = [Poller new], *busy = [Poller new], *later = [Poller new];
    Poller *notified = [Poller new], *on_main = [Poller new], *wrapped = [Poller new];
    dispatch_suspend(suspended->queue);
    dispatch_async(suspended->queue, ^{ [suspended poll]; });

    dispatch_async(busy->queue, ^{
        [busy poll];
        for (;;) pause();
    });
    await_signal();
    __block Poller *shared = [Poller new];
    for (int i = 0; i < 100; i++) dispatch_async(busy->queue, ^{ [shared = busy poll]; });
    dispatch_async(busy->queue, dispatch_block_create(0, ^{ [wrapped poll]; }));

    dispatch_after(dispatch_time(DISPATCH_TIME_NOW, 3600 * NSEC_PER_SEC), later->queue, ^{ [later poll]; });

    // A group that nothing points to could never be left, and so would be a true leak.
    static dispatch_group_t volatile group;
    group = dispatch_group_create();
    dispatch_group_enter(group);
    dispatch_group_notify(group, notified->queue, ^{ [notified poll]; });

    dispatch_async(dispatch_get_main_queue(), ^{ [on_main poll]; });
}

int main(int argc, char **argv) {
    signalled = dispatch_semaphore_create(0);
    PLAY_IF_NAMED(timer)
    PLAY_IF_NAMED(reader)
    PLAY_IF_NAMED(cancel_handler)
    PLAY_IF_NAMED(weak_handler)
    PLAY_IF_NAMED(still_wanted)
    PLAY_IF_NAMED(cancelled)
    PLAY_IF_NAMED(cancelled_behind_other_work)
    PLAY_IF_NAMED(waiting)

    CHECK_FINDS(timer, "Poller", "its own dispatch source's handler", "Poller.source", "startTimer");
    CHECK_FINDS(reader, "Poller", "its own dispatch source's handler", "Poller.source");
    CHECK_FINDS(cancel_handler, "Poller", "its own dispatch source's handler", "Poller.source");
    CHECK_SILENT(weak_handler);
    CHECK_SILENT(still_wanted);
    CHECK_SILENT(cancelled);
    CHECK_SILENT(cancelled_behind_other_work);
    CHECK_SILENT(waiting);
}
