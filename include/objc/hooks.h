/* Variables through which a Foundation extends the runtime. Set them before starting threads. */
#ifndef ARCRT_OBJC_HOOKS_H
#define ARCRT_OBJC_HOOKS_H

#include "objc.h"

OBJC_BEGIN_DECLS

struct objc_category;
struct objc_slot;
struct objc_slot2;

/** Asked by objc_getClass() for a class that is not registered. */
extern Class (*_objc_lookup_class)(const char *name);

/** Told of each class as it is loaded, and of each category with its class. */
extern void (*_objc_load_callback)(Class cls, struct objc_category *category);

/** Asked for another receiver for a message that has no method. It may answer nil. */
extern id (*objc_proxy_lookup)(id receiver, SEL selector);

/** Asked for the code to run for a message that has no method. It may answer NULL. */
extern IMP (*__objc_msg_forward2)(id receiver, SEL selector);

/** The same, for the lookups that give a slot. */
extern struct objc_slot *(*__objc_msg_forward3)(id receiver, SEL selector);

/** Asked for the code to run when a message's types differ from its method's. */
extern IMP (*_objc_selector_type_mismatch2)(Class cls, SEL selector, struct objc_slot2 *found);

/** The same, with the older form of slot. */
extern struct objc_slot *(*_objc_selector_type_mismatch)(Class cls, SEL selector,
                                                         struct objc_slot *found);

/** Told of an exception that nothing catches, before the process ends. */
extern void (*_objc_unexpected_exception)(id exception);

/** Asked for the class that wraps another language's exception, so that @catch can take it. */
extern Class (*_objc_class_for_boxing_foreign_exception)(int64_t exception_class);

/** Asked, in a weak load, about an object that keeps its own count. It answers nil if that is 0. */
extern id (*_objc_weak_load)(id object);

typedef IMP (*objc_tracing_hook)(id receiver, SEL selector, IMP method, int is_return, void *result);

/* `make headers` generates this part from src/ffi/hooks. */

/**
 * Calls `hook` before each objc_msgSend() of this selector's name, with `is_return` 0. If the hook
 * answers NULL the method runs. If it answers (IMP)1 the method runs, and then the hook again with
 * `is_return` 1, no `method`, and the first word of the result. Any other answer runs instead of
 * the method. A NULL hook ends the tracing. Returns 0, or EINVAL for a NULL selector.
 */
int objc_registerTracingHook(SEL selector, objc_tracing_hook hook);

/* End of the generated part. */

OBJC_END_DECLS

#endif
