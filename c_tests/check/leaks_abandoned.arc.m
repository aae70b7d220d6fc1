// Objects that only their own timer, thread or the like keeps, and those that may be kept so.
// uses: base
// library: parts/dispatch.m parts/gnustep-registries.m
// checks: own
#include "parts/leaks.h"
#include "parts/registries.h"

@interface Pager : NSObject {
  @public
    id _registration;
    __weak NSTimer *_weakTimer;
    Source _source;
}
- (void)poll;
@end

@implementation Pager
- (void)poll {
    GUILTY(perform_after_delay(self, _cmd));
    NO_TAIL_CALL;
}
@end

static id observe(void (^block)(void)) {
    return [[NSNotificationCenter new] addObserverForName:nil object:nil queue:nil usingBlock:block];
}

static void timer(void) {
    for (int i = 0; i < 4; i++) {
        Pager *pager = [Pager new];
        pager->_registration = GUILTY([NSTimer scheduledTimerWithTarget:pager repeats:YES]);
    }
}

static void weak_timer(void) {
    Pager *pager = [Pager new];
    pager->_weakTimer = GUILTY([NSTimer scheduledTimerWithTarget:pager repeats:YES]);
}

static void observer(void) {
    Pager *pager = [Pager new];
    pager->_registration = observe(^{ [pager hash]; });
}

static void source(void) {
    Pager *pager = [Pager new];
    pager->_source = dispatch_source_create();
    GUILTY(dispatch_source_set_event_handler(pager->_source, ^{ [pager hash]; }));
}

static void thread(void) {
    Pager *pager = [Pager new];
    pager->_registration = GUILTY([NSThread threadWithTarget:pager]);
}

static void perform(void) {
    [[Pager new] poll];
    perform_delayed();
}

static void no_leak(void) {
    static Pager *volatile wanted;
    Pager *once = [Pager new], *stopped = [Pager new], *waiting = [Pager new], *cancelled = [Pager new];
    wanted = [Pager new];
    wanted->_registration = [NSTimer scheduledTimerWithTarget:wanted repeats:YES];
    once->_registration = [NSTimer scheduledTimerWithTarget:once repeats:NO];
    [stopped->_registration = [NSTimer scheduledTimerWithTarget:stopped repeats:YES] invalidate];
    [NSTimer scheduledTimerWithTarget:[Pager new] repeats:YES];

    Pager *ending = [Pager new];
    [ending->_registration = [NSThread threadWithTarget:ending] cancel];
    perform_after_delay([Pager new], @selector(hash));

    __weak Pager *weak = stopped;
    stopped->_registration = observe(^{ [weak hash]; });

    dispatch_async(waiting->_source = dispatch_source_create(), ^{ [waiting hash]; });
    dispatch_source_set_event_handler(cancelled->_source = dispatch_source_create(), ^{ [cancelled hash]; });
    dispatch_source_cancel(cancelled->_source);
}

int main(int argc, char **argv) {
    @autoreleasepool {
        PLAY_IF_NAMED(timer);
        PLAY_IF_NAMED(weak_timer);
        PLAY_IF_NAMED(observer);
        PLAY_IF_NAMED(source);
        PLAY_IF_NAMED(thread);
        PLAY_IF_NAMED(perform);
        PLAY_IF_NAMED(no_leak);
    }
    CHECK_SILENT(no_leak);
    CHECK_WARNING(timer, "Pager is kept only by its own repeating timer: Pager._registration -> NSTimer._target -> Pager", "4 times");
    CHECK_WARNING(weak_timer, "Pager._weakTimer -> NSTimer._target -> Pager");
    CHECK_WARNING(observer, "its own observer's block: Pager._registration -> Token._block -> block -> Pager", "at observe leaks_abandoned");
    CHECK_WARNING(thread, "its own thread: Pager._registration -> NSThread._target -> Pager");
    CHECK_WARNING(perform, "its own repeated delayed perform: GSTimedPerformer._target -> Pager");
    CHECK_WARNING(source, "its own dispatch source's handler: Pager._source -> block -> Pager");
}
