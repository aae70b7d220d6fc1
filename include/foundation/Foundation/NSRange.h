// Functions on NSRange, which <arcrt/Base.h> declares.
#ifndef ARCRT_FOUNDATION_NSRANGE_H
#define ARCRT_FOUNDATION_NSRANGE_H

#include "NSObjCRuntime.h"

typedef NSRange *NSRangePointer;

/// The index after the range's last.
NS_INLINE NSUInteger NSMaxRange(NSRange range) {
    return range.location + range.length;
}

NS_INLINE BOOL NSLocationInRange(NSUInteger location, NSRange range) {
    return location >= range.location && location - range.location < range.length;
}

NS_INLINE BOOL NSEqualRanges(NSRange first, NSRange second) {
    return first.location == second.location && first.length == second.length;
}

NS_INLINE NSRange NSUnionRange(NSRange first, NSRange second) {
    NSUInteger start = MIN(first.location, second.location);
    return NSMakeRange(start, MAX(NSMaxRange(first), NSMaxRange(second)) - start);
}

/// Its length is 0 if the ranges do not overlap.
NS_INLINE NSRange NSIntersectionRange(NSRange first, NSRange second) {
    NSUInteger start = MAX(first.location, second.location);
    NSUInteger end = MIN(NSMaxRange(first), NSMaxRange(second));
    return start <= end ? NSMakeRange(start, end - start) : NSMakeRange(0, 0);
}

#ifdef __OBJC__
NS_ASSUME_NONNULL_BEGIN

/// Allows `@(range)`.
typedef struct __attribute__((objc_boxable)) _NSRange NSRange;

FOUNDATION_EXPORT NSString *NSStringFromRange(NSRange range);

NS_ASSUME_NONNULL_END
#endif
#endif
