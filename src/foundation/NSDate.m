#include "Support.h"

#include <math.h>
#include <time.h>

/// The payload is a double with its exponent cut from 11 bits to 7. That holds zero and every
/// interval from 2^-63 seconds to below 2^64 exactly.
@interface NSTaggedPointerDate : NSDate
@end

enum {
    FRACTION_BITS = 52,
    TAGGED_SIGN_SHIFT = FRACTION_BITS + 7,
    /// Between a double's exponent field, where 1023 means 2^0, and the payload's, where 64 does.
    EXPONENT_OFFSET = 1023 - 64,
};

static const uint64_t MAGNITUDE_OFFSET = (uint64_t)EXPONENT_OFFSET << FRACTION_BITS;
static const uint64_t TAGGED_SIGN = (uint64_t)1 << TAGGED_SIGN_SHIFT;

static Class date_class;
static bool dates_are_tagged;

/// nil if the interval would lose anything.
static NSDate *tag(NSTimeInterval seconds) {
    double magnitude = fabs(seconds);
    bool fits = magnitude == 0 || (magnitude >= 0x1p-63 && magnitude < 0x1p64);
    if (!dates_are_tagged || !fits) return nil;
    uint64_t payload = magnitude == 0 ? 0 : bits_of_double(magnitude) - MAGNITUDE_OFFSET;
    return _objc_makeTaggedPointer(OBJC_TAG_NSDate,
                                   signbit(seconds) ? payload | TAGGED_SIGN : payload);
}

static NSTimeInterval untag(const void *date) {
    uint64_t payload = _objc_getTaggedPointerValue(date), bits = payload & ~TAGGED_SIGN;
    double magnitude = bits == 0 ? 0 : double_from_bits(bits + MAGNITUDE_OFFSET);
    return payload & TAGGED_SIGN ? -magnitude : magnitude;
}

static NSTimeInterval now(void) {
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    return (double)time.tv_sec - NSTimeIntervalSince1970 + (double)time.tv_nsec / 1e9;
}

/// False for a date that has no place in the calendar.
static bool split_into_fields(NSTimeInterval seconds, struct tm *utc) {
    if (!(fabs(seconds) < 0x1p62)) return false;
    // Rounds down without floor(), so that a static link needs no libm.
    time_t whole = (time_t)seconds - ((double)(time_t)seconds > seconds);
    whole += (time_t)NSTimeIntervalSince1970;
    return gmtime_r(&whole, utc);
}

@implementation NSDate {
    NSTimeInterval _seconds;
}

+ (void)initialize {
    if (self != [NSDate class]) return;
    date_class = self;
    dates_are_tagged = claim_tag(OBJC_TAG_NSDate, [NSTaggedPointerDate class]);
}

+ (instancetype)date {
    return [self dateWithTimeIntervalSinceReferenceDate:now()];
}

+ (instancetype)dateWithTimeIntervalSinceNow:(NSTimeInterval)seconds {
    return [self dateWithTimeIntervalSinceReferenceDate:now() + seconds];
}

+ (instancetype)dateWithTimeIntervalSince1970:(NSTimeInterval)seconds {
    return [self dateWithTimeIntervalSinceReferenceDate:seconds - NSTimeIntervalSince1970];
}

+ (instancetype)dateWithTimeIntervalSinceReferenceDate:(NSTimeInterval)seconds {
    NSDate *tagged = self == date_class ? tag(seconds) : nil;
    return tagged ?: [[[self alloc] initWithTimeIntervalSinceReferenceDate:seconds] autorelease];
}

+ (NSDate *)distantPast {
    return [NSDate dateWithTimeIntervalSinceReferenceDate:-63114076800.0];
}

+ (NSDate *)distantFuture {
    return [NSDate dateWithTimeIntervalSinceReferenceDate:63113904000.0];
}

+ (NSTimeInterval)timeIntervalSinceReferenceDate {
    return now();
}

/// Sends nothing, so that a subclass's initialisers can call either `init` or the designated one.
static NSDate *initialize(NSDate *self, NSTimeInterval seconds) {
    NSDate *tagged = object_getClass(self) == date_class ? tag(seconds) : nil;
    if (tagged) {
        [self release];
        return tagged;
    }
    self->_seconds = seconds;
    return self;
}

- (instancetype)init {
    return initialize(self, now());
}

- (instancetype)initWithTimeIntervalSinceReferenceDate:(NSTimeInterval)seconds {
    return initialize(self, seconds);
}

- (instancetype)initWithTimeIntervalSinceNow:(NSTimeInterval)seconds {
    return [self initWithTimeIntervalSinceReferenceDate:now() + seconds];
}

- (instancetype)initWithTimeIntervalSince1970:(NSTimeInterval)seconds {
    return [self initWithTimeIntervalSinceReferenceDate:seconds - NSTimeIntervalSince1970];
}

- (NSTimeInterval)timeIntervalSinceReferenceDate {
    return _seconds;
}

- (NSTimeInterval)timeIntervalSinceNow {
    return [self timeIntervalSinceReferenceDate] - now();
}

- (NSTimeInterval)timeIntervalSince1970 {
    return [self timeIntervalSinceReferenceDate] + NSTimeIntervalSince1970;
}

- (NSTimeInterval)timeIntervalSinceDate:(NSDate *)other {
    return other ? [self timeIntervalSinceReferenceDate] - [other timeIntervalSinceReferenceDate]
                 : NAN;
}

- (instancetype)dateByAddingTimeInterval:(NSTimeInterval)seconds {
    Class class = _objc_isTaggedPointer(self) ? date_class : [self class];
    return [class dateWithTimeIntervalSinceReferenceDate:[self timeIntervalSinceReferenceDate] +
                                                         seconds];
}

- (NSComparisonResult)compare:(NSDate *)other {
    REQUIRE_NONNULL(other);
    return compare_doubles([self timeIntervalSinceReferenceDate],
                           [other timeIntervalSinceReferenceDate]);
}

- (BOOL)isEqualToDate:(NSDate *)other {
    return [other isKindOfClass:date_class] && [self compare:other] == NSOrderedSame;
}

- (BOOL)isEqual:(id)object {
    return [self isEqualToDate:object];
}

- (NSUInteger)hash {
    return hash_double([self timeIntervalSinceReferenceDate]);
}

- (NSString *)description {
    NSTimeInterval seconds = [self timeIntervalSinceReferenceDate];
    struct tm utc;
    if (!split_into_fields(seconds, &utc)) {
        return [NSString stringWithFormat:@"%g seconds from 2001", seconds];
    }
    return [NSString stringWithFormat:@"%04ld-%02d-%02d %02d:%02d:%02d +0000", utc.tm_year + 1900L,
                                      utc.tm_mon + 1, utc.tm_mday, utc.tm_hour, utc.tm_min,
                                      utc.tm_sec];
}

- (id)copyWithZone:(NSZone *)zone {
    (void)zone;
    return [self retain];
}

@end

@implementation NSTaggedPointerDate

+ (instancetype)allocWithZone:(NSZone *)zone {
    return (id)[NSDate allocWithZone:zone];
}

- (NSTimeInterval)timeIntervalSinceReferenceDate {
    return untag(self);
}

@end

@implementation NSDate (Relative)

+ (instancetype)dateWithTimeInterval:(NSTimeInterval)seconds sinceDate:(NSDate *)date {
    REQUIRE_NONNULL(date);
    NSTimeInterval start = [date timeIntervalSinceReferenceDate];
    return [self dateWithTimeIntervalSinceReferenceDate:start + seconds];
}

- (NSDate *)earlierDate:(NSDate *)other {
    return [self compare:other] == NSOrderedDescending ? other : self;
}

- (NSDate *)laterDate:(NSDate *)other {
    return [self compare:other] == NSOrderedAscending ? other : self;
}

@end
