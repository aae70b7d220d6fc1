// Bookkeeping for test objects: how many are alive, and the order in which things happened.
#pragma once
#include "test.h"
#include <stdatomic.h>

// Relaxed, so that the counting gives a race detector no ordering that the runtime did not.
static atomic_long ledger_alive;

static inline long objects_alive(void) {
    return atomic_load_explicit(&ledger_alive, memory_order_relaxed);
}

#define CHECK_ALIVE(expected) CHECK_EQ(objects_alive(), expected)

// A word in the object that holds its own address for as long as the object lives.
typedef struct {
    const volatile void *volatile self;
} Pulse;

static inline bool has_pulse(const Pulse *pulse) { return pulse->self == pulse; }

static inline void record_birth(Pulse *pulse) {
    pulse->self = pulse;
    atomic_fetch_add_explicit(&ledger_alive, 1, memory_order_relaxed);
}

static inline void record_death(Pulse *pulse) {
    CHECK_MSG(has_pulse(pulse), "an object died twice");
    pulse->self = NULL;
    atomic_fetch_sub_explicit(&ledger_alive, 1, memory_order_relaxed);
}

static char trail[256];

static inline void mark(char event) {
    size_t length = strlen(trail);
    CHECK(length + 1 < sizeof trail);
    trail[length] = event;
    trail[length + 1] = '\0';
}

// Checks the marks made since the last such check.
#define CHECK_TRAIL(expected)          \
    do {                               \
        CHECK_STR_EQ(trail, expected); \
        trail[0] = '\0';               \
    } while (0)

// An address as reports print it. The result lasts until the eighth call after this one.
static inline const char *address_text(const volatile void *address) {
    static char texts[8][24];
    static unsigned next;
    char *text = texts[next++ % 8];
    snprintf(text, sizeof *texts, "%#lx", (uintptr_t)address);
    return text;
}

static inline int occurrences(const char *text, const char *part) {
    int count = 0;
    for (; (text = strstr(text, part)); text += strlen(part)) count++;
    return count;
}
