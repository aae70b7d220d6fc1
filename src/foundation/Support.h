// What all of the library's classes share.
#pragma once

#include <Foundation/Foundation.h>
#include <objc/objc-arc.h>
#include <objc/objc-internal.h>
#include <objc/runtime.h>
#include <stdbool.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

/// Gives a tag to a class. False if tagging is off or the program uses that tag itself.
bool claim_tag(uint16_t tag, Class aClass);

/// Prints an `objc[pid]:` report and ends the process.
__attribute__((noreturn, cold, format(printf, 1, 2))) void fail_fatally(const char *format, ...);

/// Raises an exception whose reason names the method that was misused.
__attribute__((noreturn, cold, format(printf, 4, 5))) void
fail_in_method(NSExceptionName name, id self, SEL selector, const char *format, ...);
#define FAIL(...) fail_in_method(NSInvalidArgumentException, self, _cmd, __VA_ARGS__)
#define FAIL_RANGE(...) fail_in_method(NSRangeException, self, _cmd, __VA_ARGS__)
/// `FAIL` for an initialiser, which has to give up its receiver.
#define FAIL_TO_INITIALIZE(...) ([self autorelease], FAIL(__VA_ARGS__))
#define REQUIRE_NONNULL(argument) \
    ((argument) ? (void)0 : FAIL("the argument '" #argument "' is nil"))

/// `reallocarray` that never returns NULL.
void *reallocate(void *memory, size_t count, size_t size);

/// Gives clang's tagged literals their class.
void register_tiny_strings(void);

#pragma GCC visibility pop

/// Empties a slot, so that no stale pointer stays in freed memory, and releases what it held.
static inline void release_slot(id *slot) {
    id object = *slot;
    *slot = nil;
    objc_release(object);
}

/// Marks a variable of type `id` whose object is released with its scope, even by an exception.
#define SCOPED __attribute__((cleanup(release_slot)))

static inline void free_slot(void **slot) {
    free(*slot);
}

/// Marks a variable of type `void *` whose memory is freed with its scope.
#define FREED __attribute__((cleanup(free_slot), unused))

static inline bool objects_equal(id left, id right) {
    return left == right || [left isEqual:right];
}

/// `measure` names the limit in the report: "length" or "count".
static inline void require_range(id self, SEL _cmd, NSRange range, const char *measure,
                                 NSUInteger limit) {
    if (range.location > limit || range.length > limit - range.location) {
        FAIL_RANGE("the range {%lu, %lu} is beyond the %s %lu", range.location, range.length,
                   measure, limit);
    }
}

static inline uint64_t bits_of_double(double value) {
    return (union {
               double value;
               uint64_t bits;
           }){.value = value}
        .bits;
}

static inline double double_from_bits(uint64_t bits) {
    return (union {
               uint64_t bits;
               double value;
           }){.bits = bits}
        .value;
}

/// A total order: the zeros are equal, and NaN is equal to itself and below everything else.
static inline NSComparisonResult compare_doubles(double left, double right) {
    if (__builtin_isunordered(left, right)) {
        return !__builtin_isnan(left) - !__builtin_isnan(right);
    }
    return (left > right) - (left < right);
}

/// Agrees with `compare_doubles`, and gives a whole number the hash that an integer has: itself.
static inline NSUInteger hash_double(double value) {
    if (__builtin_isnan(value)) return bits_of_double(__builtin_nan(""));
    if (value >= 0x1p63 && value < 0x1p64) return (uint64_t)value;
    if (value >= -0x1p63 && value < 0x1p63 && value == (double)(int64_t)value) {
        return (NSUInteger)(int64_t)value;
    }
    uint64_t bits = bits_of_double(value);
    return bits ^ bits >> 32 ^ bits >> 48;
}
