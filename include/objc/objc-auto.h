/* For sources that ask whether there is a garbage collector. There is none. */
#ifndef ARCRT_OBJC_OBJC_AUTO_H
#define ARCRT_OBJC_OBJC_AUTO_H

#include "runtime.h"

static __inline__ BOOL objc_collectingEnabled(void) { return NO; }
static __inline__ BOOL objc_collecting_enabled(void) { return NO; }

#endif
