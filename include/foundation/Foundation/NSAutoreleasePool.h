// NSAutoreleasePool is declared in libarcrt-base's headers.
#ifndef ARCRT_FOUNDATION_NSAUTORELEASEPOOL_H
#define ARCRT_FOUNDATION_NSAUTORELEASEPOOL_H

#include "NSObjCRuntime.h"

#endif
