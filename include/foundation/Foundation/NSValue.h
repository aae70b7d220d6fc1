// C values as objects. NSNumber is declared in <arcrt/Base.h>.
#ifndef ARCRT_FOUNDATION_NSVALUE_H
#define ARCRT_FOUNDATION_NSVALUE_H

#include "NSRange.h"

#ifdef __OBJC__
NS_ASSUME_NONNULL_BEGIN

/// A copy of a C value, as `@(value)` makes of a struct that has the attribute `objc_boxable`.
/// A subclass supplies its own by overriding `objCType` and `getValue:`.
@interface NSValue : NSObject <NSCopying>
/// The type is an `@encode`.
+ (NSValue *)valueWithBytes:(const void *)bytes objCType:(const char *)type;
+ (NSValue *)value:(const void *)bytes withObjCType:(const char *)type;
- (instancetype)initWithBytes:(const void *)bytes objCType:(const char *)type;
+ (NSValue *)valueWithRange:(NSRange)range;
+ (NSValue *)valueWithPointer:(nullable const void *)pointer;
+ (NSValue *)valueWithNonretainedObject:(nullable id)object;

@property(readonly) const char *objCType NS_RETURNS_INNER_POINTER;
- (void)getValue:(void *)destination;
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
