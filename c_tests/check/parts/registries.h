// As much of Foundation's timers and notifications, and of libdispatch, as holds on to things.
#pragma once

#include <objc/NSObject.h>

@interface NSTimer : NSObject
+ (NSTimer *)scheduledTimerWithTarget:(id)target repeats:(BOOL)repeats;
- (void)invalidate;
@end

@interface NSNotificationCenter : NSObject
- (id)addObserverForName:(id)name object:(id)object queue:(id)queue usingBlock:(void (^)(void))block;
@end

typedef struct Source *Source;
Source dispatch_source_create(void);
void dispatch_source_set_event_handler(Source source, void (^handler)(void));
void dispatch_source_cancel(Source source);
void dispatch_async(Source queue, void (^work)(void));
