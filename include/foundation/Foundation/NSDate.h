// More methods for the dates of <arcrt/Base.h>.
#ifndef ARCRT_FOUNDATION_NSDATE_H
#define ARCRT_FOUNDATION_NSDATE_H

#include "NSObjCRuntime.h"

#ifdef __OBJC__
NS_ASSUME_NONNULL_BEGIN

@interface NSDate (Relative)
+ (instancetype)dateWithTimeInterval:(NSTimeInterval)seconds sinceDate:(NSDate *)date;
/// These give the receiver if the two are equal.
- (NSDate *)earlierDate:(NSDate *)other;
- (NSDate *)laterDate:(NSDate *)other;
@end

NS_ASSUME_NONNULL_END
#endif
#endif
