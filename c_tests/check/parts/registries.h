// As much of Foundation's timers, threads, tables and notifications, and of libdispatch, as holds on to things.
#pragma once

#include <objc/NSObject.h>

@interface NSTimer : NSObject
+ (NSTimer *)scheduledTimerWithTarget:(id)target repeats:(BOOL)repeats;
- (void)invalidate;
@end

@interface NSNotificationCenter : NSObject
- (id)addObserverForName:(id)name object:(id)object queue:(id)queue usingBlock:(void (^)(void))block;
@end

// It is taken to be running, but runs nothing.
@interface NSThread : NSObject
+ (NSThread *)threadWithTarget:(id)target;
- (void)cancel;
@end

// Performs at the next `perform_delayed`.
void perform_after_delay(id target, SEL selector);
void perform_delayed(void);

// A table that never retains.
@interface NSHashTable : NSObject
- (void)addObject:(id)object;
@end

@interface NSApplication : NSObject
+ (NSApplication *)sharedApplication;
- (void)setDelegate:(id)delegate;
// Frees the application, as GNUstep does before it exits.
- (void)terminate;
@end

// A leak of the platform's own.
void NSLoseObject(void);

typedef struct Source *Source;
Source dispatch_source_create(void);
void dispatch_source_set_event_handler(Source source, void (^handler)(void));
void dispatch_source_cancel(Source source);
void dispatch_async(Source queue, void (^work)(void));
