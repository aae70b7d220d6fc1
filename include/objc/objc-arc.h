/* Retain, release, weak references and autorelease pools. */
#ifndef ARCRT_OBJC_OBJC_ARC_H
#define ARCRT_OBJC_OBJC_ARC_H

#include "objc.h"

OBJC_BEGIN_DECLS

/* `make headers` generates this part from src/ffi/arc. */

/* End of the generated part. */

OBJC_END_DECLS

#endif
