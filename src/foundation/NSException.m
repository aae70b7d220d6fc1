#include "Support.h"

#include <objc/objc-exception.h>

NSExceptionName const NSGenericException = @"NSGenericException";
NSExceptionName const NSRangeException = @"NSRangeException";
NSExceptionName const NSInvalidArgumentException = @"NSInvalidArgumentException";
NSExceptionName const NSInternalInconsistencyException = @"NSInternalInconsistencyException";

static void raise_for_mutation(id collection) {
    [NSException raise:NSGenericException
                format:@"the collection <%s: %p> was mutated while being enumerated; enumerate a "
                       @"copy of it instead",
                       object_getClassName(collection), (void *)collection];
}

@implementation NSException

+ (void)load {
    objc_setEnumerationMutationHandler(raise_for_mutation);
}

+ (NSException *)exceptionWithName:(NSExceptionName)name
                            reason:(NSString *)reason
                          userInfo:(NSDictionary *)userInfo {
    return [[[self alloc] initWithName:name reason:reason userInfo:userInfo] autorelease];
}

- (instancetype)initWithName:(NSExceptionName)name
                      reason:(NSString *)reason
                    userInfo:(NSDictionary *)userInfo {
    if (!(self = [super init])) return nil;
    _name = [name copy];
    _reason = [reason copy];
    _userInfo = [userInfo copy];
    return self;
}

- (void)dealloc {
    [_name release];
    [_reason release];
    [_userInfo release];
    [super dealloc];
}

+ (void)raise:(NSExceptionName)name format:(NSString *)format, ... {
    va_list arguments;
    va_start(arguments, format);
    [self raise:name format:format arguments:arguments];
}

+ (void)raise:(NSExceptionName)name format:(NSString *)format arguments:(va_list)arguments {
    NSString *reason = format ? [[NSString alloc] initWithFormat:format arguments:arguments] : nil;
    [[self exceptionWithName:name reason:[reason autorelease] userInfo:nil] raise];
}

- (void)raise {
    @throw self;
}

/// The runtime prints this when nothing catches the exception.
- (NSString *)description {
    return [NSString stringWithFormat:@"%@: %@", [self name], [self reason]];
}

- (id)copyWithZone:(NSZone *)zone {
    (void)zone;
    return [self retain];
}

@end

#pragma mark Uncaught exceptions

static NSUncaughtExceptionHandler *_Atomic uncaught_handler;

static void pass_to_handler(id thrown) {
    NSUncaughtExceptionHandler *handler = uncaught_handler;
    // Any object can be thrown, even one that answers no message.
    Class class = object_getClass(thrown);
    while (class && class != [NSException class]) class = class_getSuperclass(class);
    if (class && handler) handler(thrown);
}

NSUncaughtExceptionHandler *NSGetUncaughtExceptionHandler(void) {
    return uncaught_handler;
}

void NSSetUncaughtExceptionHandler(NSUncaughtExceptionHandler *handler) {
    uncaught_handler = handler;
    objc_setUncaughtExceptionHandler(handler ? pass_to_handler : NULL);
}

#pragma mark Assertions

void arcrt_assertion_failed(const char *function, const char *file, int line,
                            NSString *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    NSString *message = format ? [[NSString alloc] initWithFormat:format arguments:arguments] : @"";
    va_end(arguments);
    [NSException raise:NSInternalInconsistencyException
                format:@"%s:%d: assertion failed in %s: %@", file, line, function,
                       [message autorelease]];
}
