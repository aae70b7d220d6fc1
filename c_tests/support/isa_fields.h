// The isa word as docs/architecture.md describes it, read without the runtime's help.
#pragma once
#include "probe.h"

#define NONPOINTER (1ul << 0)
#define HAS_ASSOC (1ul << 1)
#define HAS_CXX_DTOR (1ul << 2)
#define WEAKLY_REFERENCED (1ul << 53)
#define DEALLOCATING (1ul << 54)
#define HAS_SIDETABLE_RC (1ul << 55)

static inline uintptr_t isa_of(id object) { return PROBE(object)->isa; }
static inline bool is_packed(id object) { return isa_of(object) & NONPOINTER; }
static inline long inline_count(id object) { return (long)(isa_of(object) >> 56); }

static inline uintptr_t flags_of(id object) {
    return isa_of(object) &
           (HAS_ASSOC | HAS_CXX_DTOR | WEAKLY_REFERENCED | DEALLOCATING | HAS_SIDETABLE_RC);
}

// A probe with a raw isa, whatever the options say.
static inline id new_raw_probe(void) {
    id object = nil;
    CHECK_EQ(class_createInstances(probe_class(), 0, &object, 1), 1);
    return enrol(object);
}
