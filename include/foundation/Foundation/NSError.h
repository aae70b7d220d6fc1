// Failures that a caller is expected to handle.
#ifndef ARCRT_FOUNDATION_NSERROR_H
#define ARCRT_FOUNDATION_NSERROR_H

#include "NSDictionary.h"

#ifdef __OBJC__
NS_ASSUME_NONNULL_BEGIN

typedef NSString *NSErrorDomain;
FOUNDATION_EXPORT NSErrorDomain const NSCocoaErrorDomain;
/// Its codes are values of `errno`.
FOUNDATION_EXPORT NSErrorDomain const NSPOSIXErrorDomain;

typedef NSString *NSErrorUserInfoKey;
FOUNDATION_EXPORT NSErrorUserInfoKey const NSLocalizedDescriptionKey;
FOUNDATION_EXPORT NSErrorUserInfoKey const NSLocalizedFailureReasonErrorKey;
FOUNDATION_EXPORT NSErrorUserInfoKey const NSLocalizedRecoverySuggestionErrorKey;
FOUNDATION_EXPORT NSErrorUserInfoKey const NSUnderlyingErrorKey;

@interface NSError : NSObject <NSCopying>
+ (instancetype)errorWithDomain:(NSErrorDomain)domain
                           code:(NSInteger)code
                       userInfo:(nullable NSDictionary<NSErrorUserInfoKey, id> *)userInfo;
- (instancetype)initWithDomain:(NSErrorDomain)domain
                          code:(NSInteger)code
                      userInfo:(nullable NSDictionary<NSErrorUserInfoKey, id> *)userInfo
    NS_DESIGNATED_INITIALIZER;
@property(nonatomic, readonly, copy) NSErrorDomain domain;
@property(nonatomic, readonly) NSInteger code;
/// Empty if the error was given nil.
@property(nonatomic, readonly, copy) NSDictionary<NSErrorUserInfoKey, id> *userInfo;

/// What `userInfo` holds under the keys above. The first falls back on the second, and then on
/// the domain and the code.
@property(readonly, copy) NSString *localizedDescription;
@property(nullable, readonly, copy) NSString *localizedFailureReason;
@property(nullable, readonly, copy) NSString *localizedRecoverySuggestion;
@end

NS_ASSUME_NONNULL_END
#endif
#endif
