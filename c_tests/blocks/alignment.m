// A heap copy is aligned as well as what it holds.
#include "test.h"
#include <Block.h>

typedef uintptr_t (^Address)(void);
enum { COPIES = 32 };

// Several copies live at once, so that malloc cannot be right by luck.
#define CHECK_ALIGNED(alignment, ...)                                 \
    do {                                                              \
        Address copies[COPIES];                                       \
        for (int i = 0; i < COPIES; i++) {                            \
            __VA_ARGS__ value = {0};                                  \
            copies[i] = Block_copy(^{ return (uintptr_t)&value; });   \
            CHECK_EQ(copies[i]() % alignment, 0);                     \
        }                                                             \
        for (int i = 0; i < COPIES; i++) Block_release(copies[i]);    \
    } while (0)

typedef struct {
    _Alignas(256) char bytes[256];
} Wide;

int main(void) {
    CHECK_ALIGNED(32, _Alignas(32) long);
    CHECK_ALIGNED(64, _Alignas(64) char);
    CHECK_ALIGNED(256, Wide);
    CHECK_ALIGNED(32, __block _Alignas(32) long);
    CHECK_ALIGNED(64, __block _Alignas(64) char);
    CHECK_ALIGNED(256, __block Wide);
}
