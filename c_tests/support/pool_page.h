// A page of the autorelease pools, in Apple's layout.
#pragma once
#include "probe.h"

enum { PAGE_BYTES = 4096, PAGE_SLOTS = 505 };
#define PLACEHOLDER ((void *)1)

typedef struct Page {
    uint32_t magic;
    char words[12];
    id *next;
    pthread_t thread;
    struct Page *parent, *child;
    uint32_t depth, high_water;
    id slots[PAGE_SLOTS];
} Page;

static inline Page *page_of(void *token) { return (Page *)((uintptr_t)token & -PAGE_BYTES); }
static inline long slots_used(const Page *page) { return page->next - page->slots; }

static inline int pages_from(const Page *page) { return page ? 1 + pages_from(page->child) : 0; }

static inline void autorelease_probes(long count) {
    while (count--) objc_autorelease(new_probe());
}

// Gives the thread its first page, so that the next token is an address.
static inline void use_a_pool(void) {
    void *pool = objc_autoreleasePoolPush();
    autorelease_probes(1);
    objc_autoreleasePoolPop(pool);
}
