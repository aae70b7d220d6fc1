#pragma once

#include <objc/runtime.h>
#include <stdbool.h>
#include <stdint.h>

static inline uintptr_t first_word(id object) { return *(uintptr_t *)object; }
static inline bool has_packed_isa(id object) { return first_word(object) & 1; }
