// The stand-in for nil in collections.
#ifndef ARCRT_FOUNDATION_NSNULL_H
#define ARCRT_FOUNDATION_NSNULL_H

#include "NSObjCRuntime.h"

#ifdef __OBJC__
NS_ASSUME_NONNULL_BEGIN

/// It has one instance.
@interface NSNull : NSObject <NSCopying>
+ (NSNull *)null;
@end

NS_ASSUME_NONNULL_END
#endif
#endif
