// A loop that keeps the only pointer to an object in a vector register, as optimised code may.
#pragma once

#include <stdint.h>
#include <unistd.h>

#define DISGUISED(object) (~(uintptr_t)(object))

typedef uintptr_t Vector __attribute__((vector_size(16)));

__attribute__((noinline)) static void wipe_stack(void) {
    volatile char below[4096];
    for (unsigned i = 0; i < sizeof below; i++) below[i] = 0;
}

static _Atomic int is_in_vector;

// Until then the pointer is disguised, and its object would be taken for lost.
static inline void await_vector(void) {
    while (!is_in_vector) usleep(1000);
}

__attribute__((noinline)) static void spin_with_only_a_vector(uintptr_t disguised) {
    wipe_stack();
    Vector pair = {disguised, ~0ul}, ones = {~0ul, ~0ul};
#ifdef __x86_64__
    __asm__ volatile("pxor %1, %0; movl $1, (%2); 1: jmp 1b" : "+x"(pair) : "x"(ones), "r"(&is_in_vector) : "memory");
#else
    __asm__ volatile("eor %0.16b, %0.16b, %1.16b; str %w3, [%2]; 1: b 1b" : "+w"(pair) : "w"(ones), "r"(&is_in_vector), "r"(1) : "memory");
#endif
}
