/* arcrt's own additions to the Objective-C runtime. They need neither clang nor messages. */
#ifndef ARCRT_ARCRT_H
#define ARCRT_ARCRT_H

#include "objc/objc-arc.h"
#include "objc/runtime.h"

OBJC_BEGIN_DECLS

/** Gives up what an instance owns. It runs once, at the last release, and must not free the instance. */
typedef void (*arcrt_destructor)(id instance);

/* `make headers` generates this part from src/ffi/arcrt. */

/**
 * Defines a class whose instances are a struct of `size` bytes, at most 1 GiB. The struct's first
 * member must be a pointer-sized word, which belongs to the runtime. The destructor may be NULL.
 * Gives Nil, after a report, if the name is missing or taken or the size is wrong.
 */
Class arcrt_class_create(const char *name, size_t size, arcrt_destructor destructor);

/**
 * A zeroed instance with one reference, to give up with objc_release(). Nil if the class is Nil or
 * there is no memory.
 */
id arcrt_new(Class cls) OBJC_RETURNS_RETAINED;

/* End of the generated part. */

OBJC_END_DECLS

#endif
