// More methods for the values of <arcrt/Base.h>.
#ifndef ARCRT_FOUNDATION_NSVALUE_H
#define ARCRT_FOUNDATION_NSVALUE_H

#include "NSRange.h"

#ifdef __OBJC__
NS_ASSUME_NONNULL_BEGIN

@interface NSValue ()
/// The type is an `@encode`.
+ (NSValue *)valueWithBytes:(const void *)bytes objCType:(const char *)type;
+ (NSValue *)value:(const void *)bytes withObjCType:(const char *)type;
- (instancetype)initWithBytes:(const void *)bytes objCType:(const char *)type
    NS_DESIGNATED_INITIALIZER;
+ (NSValue *)valueWithRange:(NSRange)range;
+ (NSValue *)valueWithPointer:(nullable const void *)pointer;
+ (NSValue *)valueWithNonretainedObject:(nullable id)object;

/// These raise NSInvalidArgumentException if the value has another size.
- (void)getValue:(void *)destination size:(NSUInteger)size;
@property(readonly) NSRange rangeValue;
@property(nullable, readonly) void *pointerValue;
@property(nullable, readonly) id nonretainedObjectValue;
/// Compares the types and the bytes, a struct's padding included.
- (BOOL)isEqualToValue:(NSValue *)other;
@end

NS_ASSUME_NONNULL_END
#endif
#endif
