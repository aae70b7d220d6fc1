/* GCC's names for calls of runtime.h. */
#ifndef ARCRT_OBJC_RUNTIME_DEPRECATED_H
#define ARCRT_OBJC_RUNTIME_DEPRECATED_H

#include "runtime.h"

OBJC_BEGIN_DECLS
__attribute__((__deprecated__("use objc_getClass"))) id objc_get_class(const char *name);
__attribute__((__deprecated__("use objc_lookUpClass"))) id objc_lookup_class(const char *name);
__attribute__((__deprecated__("use objc_getMetaClass"))) id objc_get_meta_class(const char *name);
OBJC_END_DECLS

#endif
