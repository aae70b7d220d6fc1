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
#if defined(__cplusplus) && !defined(__clang__)
extern volatile uint64_t objc_method_cache_version;
#else
__extension__ extern _Atomic(uint64_t) objc_method_cache_version;
#endif

/* `make headers` generates this part from src/ffi/slot. */

/* End of the generated part. */

OBJC_END_DECLS

#endif
