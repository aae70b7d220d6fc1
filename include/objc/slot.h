/* GNUstep's calls for looking a method up and keeping the answer. */
#ifndef ARCRT_OBJC_SLOT_H
#define ARCRT_OBJC_SLOT_H

#include "objc.h"

OBJC_BEGIN_DECLS

/** The answer to a lookup. It belongs to the runtime. */
struct objc_slot2 {
    IMP method;
};

/** The older form of the answer. */
struct objc_slot {
    Class owner;
    Class cachedFor;
    const char *types;
    int version;
    IMP method;
    SEL selector;
};

/** An answer may be kept for as long as this stays the same. */
#if (defined(__cplusplus) || defined(__OBJC__)) && !defined(__clang__)
extern volatile uint64_t objc_method_cache_version;
#else
__extension__ extern _Atomic(uint64_t) objc_method_cache_version;
#endif

/* `make headers` generates this part from src/ffi/slot. */

/**
 * The class's method for a selector, or NULL. It runs no resolver and no +initialize. The result
 * is also a Method. `version`, unless NULL, gets the objc_method_cache_version that it holds for.
 */
struct objc_slot2 *objc_get_slot2(Class cls, SEL selector, uint64_t *version);

/**
 * Like objc_get_slot2(). The result is good until this thread's next lookup.
 */
struct objc_slot *objc_get_slot(Class cls, SEL selector);

/**
 * The code that a message would run. If the message goes to another object, that is stored in
 * `*receiver`.
 */
IMP objc_msg_lookup2(OBJC_UNRETAINED id *receiver, SEL selector);

/**
 * Like objc_msg_lookup2(), with the code in a slot that must not be written to. `sender` is unused.
 */
struct objc_slot *objc_msg_lookup_sender(OBJC_UNRETAINED id *receiver, SEL selector, id _sender);

/**
 * Like objc_msg_lookup2(). `version`, unless NULL, gets the objc_method_cache_version that the
 * result holds for, or 0 if it is good only until this thread's next lookup.
 */
struct objc_slot2 *objc_slot_lookup_version(OBJC_UNRETAINED id *receiver, SEL selector, uint64_t *version);

/* End of the generated part. */

OBJC_END_DECLS

#endif
