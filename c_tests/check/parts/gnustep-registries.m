// Built as libgnustep-registries.so, so that its code is not taken for the program's own.
// uses: base
#include "registries.h"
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
