// <arcrt/Base.h> takes this form of the type if it can find this file, so that all of a program's
// files agree, whichever header they include first.
#ifndef ARCRT_FOUNDATION_NSCOMPARISONRESULT_H
#define ARCRT_FOUNDATION_NSCOMPARISONRESULT_H

#include "../../objc/NSObjCRuntime.h"

#ifdef __OBJC__
typedef enum NSComparisonResult : NSInteger {
    NSOrderedAscending = -1,
    NSOrderedSame,
    NSOrderedDescending
} NSComparisonResult;
#endif
#endif
