// NSAutoreleasePool is declared in <arcrt/Base.h>.
#ifndef ARCRT_FOUNDATION_NSAUTORELEASEPOOL_H
#define ARCRT_FOUNDATION_NSAUTORELEASEPOOL_H

#include "NSObjCRuntime.h"

#endif
