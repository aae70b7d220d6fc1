// Built as libgnustep-registries.so, so that its code is not taken for the program's own.
// uses: base
#include "registries.h"
#include <objc/runtime.h>
#include <stdlib.h>

static int timers;

@implementation NSTimer {
    id _target;
    BOOL _repeats;
}
+ (NSTimer *)scheduledTimerWithTarget:(id)target repeats:(BOOL)repeats {
    NSTimer *timer = [[NSTimer new] autorelease];
    timer->_target = [target retain];
    timer->_repeats = repeats;
    // Like a run loop, it is no global of the program's.
    static NSTimer **volatile run_loop;
    run_loop = run_loop ?: calloc(16, sizeof(id));
    return run_loop[timers++] = [timer retain];
}
- (void)invalidate {
    [_target release];
    _target = nil;
}
@end

static id *volatile kept;
static int kept_count;

static id keep(id object) {
    kept = kept ?: calloc(64, sizeof(id));
    return kept[kept_count++] = object;
}

@implementation NSThread {
    id _target;
    BOOL _active, _cancelled;
}
+ (NSThread *)threadWithTarget:(id)target {
    NSThread *thread = [NSThread new];
    thread->_target = [target retain];
    thread->_active = YES;
    return keep(thread);
}
- (void)cancel {
    _cancelled = YES;
}
@end

@interface GSTimedPerformer : NSObject
@property(retain) id target;
@property SEL selector;
@end

@implementation GSTimedPerformer
- (void)fire {
    ((void (*)(id, SEL))class_getMethodImplementation(object_getClass(_target), _selector))(_target, _selector);
    __asm__ volatile("" ::: "memory");
}
- (void)dealloc {
    [_target release];
    [super dealloc];
}
@end

void perform_after_delay(id target, SEL selector) {
    GSTimedPerformer *performer = keep([GSTimedPerformer new]);
    performer.target = target;
    performer.selector = selector;
}

void perform_delayed(void) {
    id performer = kept[--kept_count];
    kept[kept_count] = nil;
    [performer fire];
    [performer release];
}

@implementation NSHashTable {
    id *_slots;
    int _count;
}
- (void)addObject:(id)object {
    _slots = _slots ?: calloc(64, sizeof(id));
    _slots[_count++] = object;
}
@end

@implementation NSApplication {
    id _delegate, _others[16];
}
static NSApplication *shared;
+ (NSApplication *)sharedApplication {
    return shared ?: (shared = [NSApplication new]);
}
- (void)terminate {
    [shared release];
    shared = nil;
}
- (void)setDelegate:(id)delegate {
    _delegate = delegate;
}
@end

void NSLoseObject(void) {
    [[NSObject new] hash];
    __asm__ volatile("" ::: "memory");
}

@interface Token : NSObject
@property(copy) void (^block)(void);
@end
@implementation Token
@end

@implementation NSNotificationCenter
// The token's one reference is the centre's, which keeps no pointer that can be seen.
- (id)addObserverForName:(id)name object:(id)object queue:(id)queue usingBlock:(void (^)(void))block {
    (void)name, (void)object, (void)queue;
    Token *token = [Token new];
    token.block = block;
    return token;
}
@end
