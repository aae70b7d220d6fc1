// Generates chains of classes from SEED, with the preprocessor, so that the compiler in use lays
// them out. A list of ivars takes the macros that make each kind: I(n, name) a seeded type,
// A(n, name) one with _Alignas, B(n, name) a bit-field and U(n) an unnamed one.
#pragma once

#include "test.h"
#include <objc/runtime.h>

#ifndef SEED
#define SEED 1
#endif

#define MIX(x) (((x) ^ (x) >> 29) * 0xbf58476d1ce4e5b9)
#define PICK(n, salt, limit) ((MIX(((SEED * 100000ull + (n)) * 8 + (salt)) * 0x9e3779b97f4a7c15) >> 40) % (limit))
#define ONE_OF(i, a, b, c, d) \
    __builtin_choose_expr((i) == 0, a, __builtin_choose_expr((i) == 1, b, __builtin_choose_expr((i) == 2, c, d)))

typedef float Vector16 __attribute__((vector_size(16)));
typedef float Vector32 __attribute__((vector_size(32), aligned(32)));

#define INTEGER(n) __typeof__(ONE_OF(PICK(n, 0, 4), (unsigned char)0, (unsigned short)0, 0u, 0ul))
#define WIDE(n) __typeof__(ONE_OF(PICK(n, 0, 4), 0.0, 0.0L, *(Vector16 *)0, *(Vector32 *)0))
#define TYPE(n) __typeof__(__builtin_choose_expr(PICK(n, 1, 5) == 0, *(WIDE(n) *)0, *(INTEGER(n) *)0))
#define WIDTH(n) (1 + PICK(n, 2, 8 * sizeof(INTEGER(n))))
#define ALIGNMENT(n) (16 << PICK(n, 3, 3))

#define DECLARE_I(n, name) TYPE(n) name[1 + PICK(n, 2, 3)];
// The metadata shows an _Alignas only by the padding before it, so this makes sure of some.
#define DECLARE_A(n, name) long name##_word; char name##_byte; _Alignas(ALIGNMENT(n)) float name[1 + PICK(n, 2, 20)];
#define DECLARE_B(n, name) INTEGER(n) name : WIDTH(n);
#define DECLARE_U(n) INTEGER(n) : PICK(n, 2, 2) * WIDTH(n);

#define PLAIN(n, c, I, A, B, U) I(n, c##0) I(n + 1, c##1) I(n + 2, c##2)
#define ALIGNED(n, c, I, A, B, U) I(n, c##0) A(n + 1, c##1) I(n + 2, c##2)
#define BITS_FIRST(n, c, I, A, B, U) B(n, c##0) B(n + 1, c##1) U(n + 2) I(n + 3, c##2) A(n + 4, c##3)
#define BITS_LAST(n, c, I, A, B, U) I(n, c##0) B(n + 1, c##1) U(n + 2) B(n + 3, c##2) B(n + 4, c##3)
#define DECLARE(shape, n, c) shape(n, c, DECLARE_I, DECLARE_A, DECLARE_B, DECLARE_U)

// Filling gives every ivar bytes of its own, and checking finds them again after all are filled.
#define BYTE(n) ((unsigned char)(1 + (n) % 251))
#define FILL_I(n, name) memset(name, BYTE(n), sizeof name);
#define FILL_A(n, name) FILL_I(n, name) name##_word = n, name##_byte = 7;
#define FILL_B(n, name) name = 0, name--;
#define CHECK_I(n, name) check_ivar(self, #name, name, sizeof name, __alignof__(TYPE(n)), BYTE(n));
#define CHECK_A(n, name) \
    check_ivar(self, #name, name, sizeof name, ALIGNMENT(n), BYTE(n)); CHECK(name##_word == n && name##_byte == 7);
#define CHECK_B(n, name) CHECK_EQ(name, ~0ul >> (64 - WIDTH(n)));
#define NOTHING(n)

static inline void check_ivar(id object, const char *name, void *ivar, size_t size, size_t alignment, int byte) {
    Class class = object_getClass(object);
    size_t offset = (char *)ivar - (char *)object;
    CHECK_MSG((uintptr_t)ivar % alignment == 0, "%s of %s is at %zu, which is not aligned to %zu", name,
              class_getName(class), offset, alignment);
    CHECK(offset >= sizeof(Class) && offset + size <= class_getInstanceSize(class));
    for (size_t i = 0; i < size; i++)
        CHECK_MSG(((unsigned char *)ivar)[i] == byte, "%s of %s is overlapped", name, class_getName(class));
}

__attribute__((objc_root_class))
@interface Link {
    Class isa;
}
- (void)fill;
- (void)check;
@end

#define INTERFACE(c, super, shape, n) @interface c : super { DECLARE(shape, n, c##_) } @end

// `hidden` are the ivars that only the implementation declares.
#define IMPLEMENTATION(c, shape, n, hidden) \
    @implementation c { DECLARE(hidden, n + 5, c##_hidden) } \
    - (void)fill { \
        [super fill]; \
        shape(n, c##_, FILL_I, FILL_A, FILL_B, NOTHING) hidden(n + 5, c##_hidden, FILL_I, FILL_A, FILL_B, NOTHING) \
    } \
    - (void)check { \
        [super check]; \
        shape(n, c##_, CHECK_I, CHECK_A, CHECK_B, NOTHING) \
        hidden(n + 5, c##_hidden, CHECK_I, CHECK_A, CHECK_B, NOTHING) \
    } \
    @end
#define NONE(...)

// Each chain has three classes. X gets its number and their shapes.
#define CHAINS(X) \
    X(1, PLAIN, PLAIN, PLAIN) X(2, PLAIN, PLAIN, PLAIN) X(3, PLAIN, ALIGNED, PLAIN) \
    X(4, ALIGNED, PLAIN, ALIGNED) X(5, BITS_LAST, PLAIN, ALIGNED) X(6, BITS_FIRST, BITS_LAST, PLAIN) \
    X(7, PLAIN, BITS_FIRST, BITS_FIRST) X(8, BITS_LAST, BITS_LAST, BITS_FIRST)

// The top of each of these chains is implemented elsewhere, with ivars that its subclasses miss.
#define DECLARE_SECRETIVE(k, first, second, third) INTERFACE(Secretive##k, Link, first, k * 100 + 50)
CHAINS(DECLARE_SECRETIVE)
