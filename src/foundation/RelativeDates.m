// The methods that make or choose a date by way of another.
#include <Foundation/Foundation.h>

#include "../base/Support.h"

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
