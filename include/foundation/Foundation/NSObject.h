// NSObject is declared in <objc/NSObject.h>.
#ifndef ARCRT_FOUNDATION_NSOBJECT_H
#define ARCRT_FOUNDATION_NSOBJECT_H

#include "NSObjCRuntime.h"

#endif
