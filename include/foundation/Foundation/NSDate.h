// NSDate is declared in libarcrt-base's headers.
#ifndef ARCRT_FOUNDATION_NSDATE_H
#define ARCRT_FOUNDATION_NSDATE_H

#include "NSObjCRuntime.h"

#endif
