// A library that uses SLOW_TO_RELOCATE pauses while the dynamic linker is relocating it.
#pragma once

#include <unistd.h>

// A call through the PLT might come before its slot is relocated. Data is relocated first.
static int (*volatile pause_for)(useconds_t) = usleep;

// Declares `alias` as another name for `function`.
#define SLOW_TO_RELOCATE(alias, function)                                    \
    __attribute__((used)) static __typeof__(&function) choose_slowly(void) { \
        pause_for(300 * 1000);                                               \
        return function;                                                     \
    }                                                                        \
    static __typeof__(function) alias __attribute__((ifunc("choose_slowly")))
