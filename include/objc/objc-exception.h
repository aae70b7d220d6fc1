/* Throwing exceptions, and handling those that nothing catches. */
#ifndef ARCRT_OBJC_OBJC_EXCEPTION_H
#define ARCRT_OBJC_OBJC_EXCEPTION_H

#include "objc.h"

OBJC_BEGIN_DECLS

typedef void (*objc_uncaught_exception_handler)(id exception);

/* `make headers` generates this part from src/ffi/exception. */

/**
 * What `@throw` calls. The object is retained until its last handler ends. It may be nil.
 */
void objc_exception_throw(id object) __attribute__((noreturn));

/**
 * Ends the process. In a handler for an object, it does so as if nothing had caught that.
 * Otherwise it calls `std::terminate` if the program has C++, or else aborts with a report.
 */
void objc_terminate(void) __attribute__((noreturn));

/**
 * Sets the function that is given an object which nothing catches, and returns the previous one.
 * It runs where the object was thrown. If it returns, the process ends with a report.
 */
objc_uncaught_exception_handler objc_setUncaughtExceptionHandler(objc_uncaught_exception_handler handler);

/* End of the generated part. */

OBJC_END_DECLS

#endif
