/* arcrt's own additions to the Objective-C runtime. They need neither clang nor messages. */
#ifndef ARCRT_ARCRT_H
#define ARCRT_ARCRT_H

#include "objc/objc-arc.h"
#include "objc/runtime.h"

OBJC_BEGIN_DECLS

/* `make headers` generates this part from src/ffi/arcrt. */

/* End of the generated part. */

OBJC_END_DECLS

#endif
