// Arguments in ymm and zmm registers survive the code that runs on a cache miss.
// skip: aarch64 (its vector arguments are 128 bits wide, and arguments.m covers them)
#include <immintrin.h>
#include <objc/runtime.h>
#include "test.h"

__attribute__((target("avx"))) static void clear_vectors(void) { _mm256_zeroall(); }

#define CHECK_WIDTH(name, feature, Vector, lanes)                                                 \
    __attribute__((target(feature))) static double name##_method(                                 \
        id self, SEL selector, Vector a, Vector b, Vector c, Vector d, Vector e, Vector f,        \
        Vector g, Vector h) {                                                                     \
        return self && selector ? (a + b + c + d + e + f + g + h)[lanes - 1] : 0;                 \
    }                                                                                             \
    __attribute__((target(feature))) static void name(void) {                                     \
        Class cls = objc_allocateClassPair(Nil, #name, 0), meta = object_getClass((id)cls);       \
        class_addMethod(meta, sel_getUid("initialize"), (IMP)(void *)clear_vectors, "v@:");       \
        class_addMethod(meta, sel_getUid("sum"), (IMP)(void *)name##_method, NULL);               \
        objc_registerClassPair(cls);                                                              \
        SEL sum = sel_getUid("sum");                                                              \
        Vector v = {0};                                                                           \
        v[lanes - 1] = 1;                                                                         \
        __typeof__(name##_method) *volatile send = (void *)objc_msgSend;                          \
        CHECK_EQ(send((id)cls, sum, v, v * 2, v * 4, v * 8, v * 16, v * 32, v * 64, v * 128), 255); \
    }

CHECK_WIDTH(ymm, "avx", __m256d, 4)
CHECK_WIDTH(zmm, "avx512f", __m512d, 8)

int main(void) {
    if (__builtin_cpu_supports("avx")) ymm();
    if (__builtin_cpu_supports("avx512f")) zmm();
}
