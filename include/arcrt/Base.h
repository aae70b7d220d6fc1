// The strings, numbers, dates and logging of libarcrt-foundation, for programs that do without
// the rest of <Foundation/Foundation.h> and its macros.
#ifndef ARCRT_BASE_H
#define ARCRT_BASE_H

#include "../objc/NSObject.h"
#include <stdarg.h>

/// One UTF-16 unit.
typedef unsigned short unichar;
/// Seconds.
typedef double NSTimeInterval;
/// The seconds from 1970 to the reference date, the start of 2001.
#define NSTimeIntervalSince1970 978307200.0

// With a named enumeration, clang can infer the type of a block that returns these constants. C++
// assigns no integer to one, so only programs built with arcrt-foundation's flags get it.
#if defined(__OBJC__) && __has_include(<Foundation/NSComparisonResult.h>)
#include <Foundation/NSComparisonResult.h>
#else
typedef NSInteger NSComparisonResult;
enum { NSOrderedAscending = -1, NSOrderedSame = 0, NSOrderedDescending = 1 };
#endif

typedef struct _NSRange {
    NSUInteger location;
    NSUInteger length;
} NSRange;

static inline NSRange NSMakeRange(NSUInteger location, NSUInteger length) {
    NSRange range = {location, length};
    return range;
}

#ifdef __OBJC__

#define NS_FORMAT_FUNCTION(format_index, first_argument) \
    __attribute__((format(__NSString__, format_index, first_argument)))

/// A sequence of UTF-16 units. Up to 8 ASCII characters fit in a tagged pointer.
/// A subclass may supply its own contents by overriding `length` and `characterAtIndex:`.
@interface NSString : NSObject <NSCopying, NSMutableCopying>
+ (instancetype)string;
+ (instancetype)stringWithString:(NSString *)string;
/// nil unless the bytes are valid UTF-8.
+ (instancetype)stringWithUTF8String:(const char *)bytes;
+ (instancetype)stringWithCharacters:(const unichar *)characters length:(NSUInteger)length;
+ (instancetype)stringWithFormat:(NSString *)format, ... NS_FORMAT_FUNCTION(1, 2);
- (instancetype)init NS_DESIGNATED_INITIALIZER;
- (instancetype)initWithString:(NSString *)string;
- (instancetype)initWithUTF8String:(const char *)bytes;
- (instancetype)initWithCharacters:(const unichar *)characters length:(NSUInteger)length;
- (instancetype)initWithFormat:(NSString *)format, ... NS_FORMAT_FUNCTION(1, 2);
- (instancetype)initWithFormat:(NSString *)format
                     arguments:(va_list)arguments NS_FORMAT_FUNCTION(1, 0);

@property(readonly) NSUInteger length;
- (unichar)characterAtIndex:(NSUInteger)index;
/// Valid until the string dies or the current pool is popped, whichever comes first; a literal's
/// lasts for good. NULL if the string holds half of a surrogate pair.
@property(readonly) const char *UTF8String __attribute__((objc_returns_inner_pointer));
- (BOOL)isEqualToString:(NSString *)other;
- (NSString *)stringByAppendingString:(NSString *)suffix;
@end

/// A subclass with contents of its own also overrides `replaceCharactersInRange:withString:`.
@interface NSMutableString : NSString
+ (instancetype)stringWithCapacity:(NSUInteger)capacity;
- (instancetype)initWithCapacity:(NSUInteger)capacity;
- (void)appendString:(NSString *)suffix;
- (void)appendFormat:(NSString *)format, ... NS_FORMAT_FUNCTION(1, 2);
- (void)setString:(NSString *)string;
- (void)replaceCharactersInRange:(NSRange)range withString:(NSString *)replacement;
@end

/// The class of the literals that clang does not tag.
@interface NSConstantString : NSString
@end

/// A copy of a C value, as `@(value)` makes of a struct that has the attribute `objc_boxable`.
/// A subclass supplies its own by overriding `objCType` and `getValue:`.
@interface NSValue : NSObject <NSCopying>
/// The `@encode` of the type that the value was made from.
@property(readonly) const char *objCType __attribute__((objc_returns_inner_pointer));
/// Stores the value as that type.
- (void)getValue:(void *)destination;
@end

/// A C number, in a tagged pointer if 56 bits hold it exactly. Numbers compare by their exact
/// values, whatever their types. A subclass may supply its own value by overriding `objCType` and
/// `getValue:`.
@interface NSNumber : NSValue
+ (NSNumber *)numberWithBool:(BOOL)value;
+ (NSNumber *)numberWithChar:(char)value;
+ (NSNumber *)numberWithUnsignedChar:(unsigned char)value;
+ (NSNumber *)numberWithShort:(short)value;
+ (NSNumber *)numberWithUnsignedShort:(unsigned short)value;
+ (NSNumber *)numberWithInt:(int)value;
+ (NSNumber *)numberWithUnsignedInt:(unsigned int)value;
+ (NSNumber *)numberWithLong:(long)value;
+ (NSNumber *)numberWithUnsignedLong:(unsigned long)value;
+ (NSNumber *)numberWithLongLong:(long long)value;
+ (NSNumber *)numberWithUnsignedLongLong:(unsigned long long)value;
+ (NSNumber *)numberWithInteger:(NSInteger)value;
+ (NSNumber *)numberWithUnsignedInteger:(NSUInteger)value;
+ (NSNumber *)numberWithFloat:(float)value;
+ (NSNumber *)numberWithDouble:(double)value;

- (instancetype)initWithBool:(BOOL)value NS_DESIGNATED_INITIALIZER;
- (instancetype)initWithChar:(char)value NS_DESIGNATED_INITIALIZER;
- (instancetype)initWithUnsignedChar:(unsigned char)value NS_DESIGNATED_INITIALIZER;
- (instancetype)initWithShort:(short)value NS_DESIGNATED_INITIALIZER;
- (instancetype)initWithUnsignedShort:(unsigned short)value NS_DESIGNATED_INITIALIZER;
- (instancetype)initWithInt:(int)value NS_DESIGNATED_INITIALIZER;
- (instancetype)initWithUnsignedInt:(unsigned int)value NS_DESIGNATED_INITIALIZER;
- (instancetype)initWithLong:(long)value NS_DESIGNATED_INITIALIZER;
- (instancetype)initWithUnsignedLong:(unsigned long)value NS_DESIGNATED_INITIALIZER;
- (instancetype)initWithLongLong:(long long)value NS_DESIGNATED_INITIALIZER;
- (instancetype)initWithUnsignedLongLong:(unsigned long long)value NS_DESIGNATED_INITIALIZER;
- (instancetype)initWithInteger:(NSInteger)value NS_DESIGNATED_INITIALIZER;
- (instancetype)initWithUnsignedInteger:(NSUInteger)value NS_DESIGNATED_INITIALIZER;
- (instancetype)initWithFloat:(float)value NS_DESIGNATED_INITIALIZER;
- (instancetype)initWithDouble:(double)value NS_DESIGNATED_INITIALIZER;

@property(readonly) BOOL boolValue;
@property(readonly) char charValue;
@property(readonly) unsigned char unsignedCharValue;
@property(readonly) short shortValue;
@property(readonly) unsigned short unsignedShortValue;
@property(readonly) int intValue;
@property(readonly) unsigned int unsignedIntValue;
@property(readonly) long longValue;
@property(readonly) unsigned long unsignedLongValue;
@property(readonly) long long longLongValue;
@property(readonly) unsigned long long unsignedLongLongValue;
@property(readonly) NSInteger integerValue;
@property(readonly) NSUInteger unsignedIntegerValue;
@property(readonly) float floatValue;
@property(readonly) double doubleValue;
@property(readonly, copy) NSString *stringValue;

/// NaN is equal to itself and less than every other number.
- (NSComparisonResult)compare:(NSNumber *)other;
- (BOOL)isEqualToNumber:(NSNumber *)other;
@end

/// A moment, in a tagged pointer unless it is extremely near to or far from the reference date.
/// A subclass may supply its own by overriding `timeIntervalSinceReferenceDate`.
@interface NSDate : NSObject <NSCopying>
+ (instancetype)date;
+ (instancetype)dateWithTimeIntervalSinceNow:(NSTimeInterval)seconds;
+ (instancetype)dateWithTimeIntervalSince1970:(NSTimeInterval)seconds;
+ (instancetype)dateWithTimeIntervalSinceReferenceDate:(NSTimeInterval)seconds;
+ (NSDate *)distantPast;
+ (NSDate *)distantFuture;
+ (NSTimeInterval)timeIntervalSinceReferenceDate;
- (instancetype)init NS_DESIGNATED_INITIALIZER;
- (instancetype)initWithTimeIntervalSinceNow:(NSTimeInterval)seconds;
- (instancetype)initWithTimeIntervalSince1970:(NSTimeInterval)seconds;
- (instancetype)initWithTimeIntervalSinceReferenceDate:(NSTimeInterval)seconds
    NS_DESIGNATED_INITIALIZER;

@property(readonly) NSTimeInterval timeIntervalSinceNow;
@property(readonly) NSTimeInterval timeIntervalSince1970;
@property(readonly) NSTimeInterval timeIntervalSinceReferenceDate;
- (NSTimeInterval)timeIntervalSinceDate:(NSDate *)other;
- (instancetype)dateByAddingTimeInterval:(NSTimeInterval)seconds;
- (NSComparisonResult)compare:(NSDate *)other;
- (BOOL)isEqualToDate:(NSDate *)other;
@end

/// `@autoreleasepool` as an object: `init` pushes a pool, and `drain` or `release` pops it.
ARCRT_NOT_UNDER_ARC
@interface NSAutoreleasePool : NSObject
/// Autoreleases the object into the innermost pool.
+ (void)addObject:(id)object;
- (void)drain;
@end

OBJC_BEGIN_DECLS

/// Writes one line to standard error, after the time, the program's name and its process and
/// thread ids.
void NSLog(NSString *format, ...) NS_FORMAT_FUNCTION(1, 2);
void NSLogv(NSString *format, va_list arguments) NS_FORMAT_FUNCTION(1, 0);

/// nil for Nil.
NSString *NSStringFromClass(Class aClass);
/// nil for a null selector.
NSString *NSStringFromSelector(SEL selector);

OBJC_END_DECLS

#endif
#endif
