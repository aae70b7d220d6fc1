// Exceptions and assertions.
#ifndef ARCRT_FOUNDATION_NSEXCEPTION_H
#define ARCRT_FOUNDATION_NSEXCEPTION_H

#include "NSObjCRuntime.h"

#ifdef __OBJC__
NS_ASSUME_NONNULL_BEGIN

@class NSDictionary<KeyType, ObjectType>;

typedef NSString *NSExceptionName;

/// Raised when a collection changes while it is being enumerated.
FOUNDATION_EXPORT NSExceptionName const NSGenericException;
/// Raised for an index or a range that is out of bounds.
FOUNDATION_EXPORT NSExceptionName const NSRangeException;
/// Raised for a nil argument, and for a message that its receiver has no method for.
FOUNDATION_EXPORT NSExceptionName const NSInvalidArgumentException;
/// Raised by an assertion that fails.
FOUNDATION_EXPORT NSExceptionName const NSInternalInconsistencyException;

@interface NSException : NSObject <NSCopying>
+ (NSException *)exceptionWithName:(NSExceptionName)name
                            reason:(nullable NSString *)reason
                          userInfo:(nullable NSDictionary *)userInfo;
- (instancetype)initWithName:(NSExceptionName)name
                      reason:(nullable NSString *)reason
                    userInfo:(nullable NSDictionary *)userInfo NS_DESIGNATED_INITIALIZER;
@property(nonatomic, readonly, copy) NSExceptionName name;
@property(nonatomic, nullable, readonly, copy) NSString *reason;
@property(nonatomic, nullable, readonly, copy) NSDictionary *userInfo;

- (void)raise;
+ (void)raise:(NSExceptionName)name format:(NSString *)format, ... NS_FORMAT_FUNCTION(2, 3);
+ (void)raise:(NSExceptionName)name
       format:(NSString *)format
    arguments:(va_list)arguments NS_FORMAT_FUNCTION(2, 0);
@end

/// Runs when nothing catches an NSException, before the process ends.
typedef void NSUncaughtExceptionHandler(NSException *exception);
FOUNDATION_EXPORT NSUncaughtExceptionHandler *_Nullable NSGetUncaughtExceptionHandler(void);
FOUNDATION_EXPORT void NSSetUncaughtExceptionHandler(NSUncaughtExceptionHandler *_Nullable handler);

/// Raises NSInternalInconsistencyException for the macros below.
FOUNDATION_EXPORT void arcrt_assertion_failed(const char *function, const char *file, int line,
                                              NSString *_Nullable format, ...)
    NS_FORMAT_FUNCTION(4, 5);

/// `NSAssert(condition, format, ...)`. Define NS_BLOCK_ASSERTIONS to leave assertions out.
#ifdef NS_BLOCK_ASSERTIONS
#define NSAssert(condition, ...) ((void)0)
#else
#define NSAssert(condition, ...)        \
    (__builtin_expect(!!(condition), 1) \
         ? (void)0                      \
         : arcrt_assertion_failed(__PRETTY_FUNCTION__, __FILE__, __LINE__, __VA_ARGS__))
#endif
#define NSParameterAssert(condition) \
    NSAssert((condition), @"Invalid parameter not satisfying: %s", #condition)
#define NSCAssert NSAssert
#define NSCParameterAssert NSParameterAssert
#define NSAssert1 NSAssert
#define NSAssert2 NSAssert
#define NSAssert3 NSAssert
#define NSAssert4 NSAssert
#define NSAssert5 NSAssert
#define NSCAssert1 NSCAssert
#define NSCAssert2 NSCAssert
#define NSCAssert3 NSCAssert
#define NSCAssert4 NSCAssert
#define NSCAssert5 NSCAssert

// The older spelling of @try and @catch.
#define NS_DURING @try {
#define NS_HANDLER } @catch (NSException *localException __attribute__((unused))) {
#define NS_ENDHANDLER }
#define NS_VALUERETURN(value, Type) return (value)
#define NS_VOIDRETURN return

NS_ASSUME_NONNULL_END
#endif
#endif
