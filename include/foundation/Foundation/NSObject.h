// NSObject is declared in libarcrt-base's headers.
#ifndef ARCRT_FOUNDATION_NSOBJECT_H
#define ARCRT_FOUNDATION_NSOBJECT_H

#include "NSObjCRuntime.h"

#endif
