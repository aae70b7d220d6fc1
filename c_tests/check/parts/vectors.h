// A loop that keeps the only pointer to an object in a vector register, as optimised code may.
#pragma once

#include <semaphore.h>
#include <stdint.h>

#define DISGUISED(object) (~(uintptr_t)(object))

typedef uintptr_t Vector __attribute__((vector_size(16)));

__attribute__((noinline)) static void wipe_stack(void) {
    volatile char below[4096];
    for (unsigned i = 0; i < sizeof below; i++) below[i] = 0;
}

// Posts `has_begun` just before the loop.
__attribute__((noinline)) static void spin_with_only_a_vector(uintptr_t disguised, sem_t *has_begun) {
    wipe_stack();
    sem_post(has_begun);
    Vector pair = {disguised, ~0ul}, ones = {~0ul, ~0ul};
#ifdef __x86_64__
    __asm__ volatile("pxor %1, %0; 1: jmp 1b" : "+x"(pair) : "x"(ones));
#else
    __asm__ volatile("eor %0.16b, %0.16b, %1.16b; 1: b 1b" : "+w"(pair) : "w"(ones));
#endif
}
