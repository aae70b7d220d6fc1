// One strong property, which several threads set 10,000 times each and read back.
#pragma once
#include "racing.h"
#include "probe.h"

enum { THREADS = 4, STORES = 10000 };

static Probe owner;

// These are the calls that clang emits for the synthesised accessors.
static inline void set_nonatomic(id value) { objc_storeStrong(&owner.held, value); }
static inline id get_nonatomic(void) { return *(id volatile *)&owner.held; }

static inline void set_atomic(id value) {
    objc_setProperty_atomic((id)&owner, NULL, value, offsetof(Probe, held));
}

static inline id get_atomic(void) {
    return objc_getProperty((id)&owner, NULL, offsetof(Probe, held), YES);
}
