/* Throwing exceptions, and handling those that nothing catches. */
#ifndef ARCRT_OBJC_OBJC_EXCEPTION_H
#define ARCRT_OBJC_OBJC_EXCEPTION_H

#include "objc.h"

OBJC_BEGIN_DECLS

typedef void (*objc_uncaught_exception_handler)(id exception);

/* `make headers` generates this part from src/ffi/exception. */

/* End of the generated part. */

OBJC_END_DECLS

#endif
