// In seeded chains of classes, every ivar keeps its alignment, none overlaps another, and no
// instance grows for nothing. Add -DSEED=n to the flags for other chains.
// with: parts/secretive.m
// variant: clang-19 abi-2.2 -DSEED=2
// variant: -DSEED=3
#include "parts/chains.h"

#define DEFINE(c, super, shape, n) INTERFACE(c, super, shape, n) IMPLEMENTATION(c, shape, n, NONE)

// A structure with all of a chain's ivars has the layout that the compiler means.
#define DEFINE_CHAINS(k, first, second, third) \
    DEFINE(Top##k, Link, first, k * 100) \
    DEFINE(Middle##k, Top##k, second, k * 100 + 10) \
    DEFINE(Bottom##k, Middle##k, third, k * 100 + 20) \
    struct Bottom##k##Ivars { \
        Class isa; \
        DECLARE(first, k * 100, a) DECLARE(second, k * 100 + 10, b) DECLARE(third, k * 100 + 20, c) \
    }; \
    DEFINE(Child##k, Secretive##k, second, k * 100 + 60) \
    DEFINE(Grandchild##k, Child##k, third, k * 100 + 70) \
    struct Grandchild##k##Ivars { \
        Class isa; \
        DECLARE(first, k * 100 + 50, a) DECLARE(third, k * 100 + 55, b) \
        DECLARE(second, k * 100 + 60, c) DECLARE(third, k * 100 + 70, d) \
    };
CHAINS(DEFINE_CHAINS)

// What a class of each shape may add to the compiled size. A bit-field's whole integer gets room
// of its own, and an _Alignas is known only roughly.
enum { PLAIN_SLACK = 0, ALIGNED_SLACK = 64, BITS_LAST_SLACK = 32, BITS_FIRST_SLACK = 96 };
// A class that was compiled without some inherited ivars moves by a multiple of its alignment.
enum { MOVE_SLACK = 32 };
// One that may have been moves by a word, if that keeps what could be an _Alignas(16).
enum { DOUBT_SLACK = 8 };

static void check_class(const char *name, size_t compiled_size, size_t slack) {
    Class class = objc_getClass(name);
    size_t size = class_getInstanceSize(class);
    CHECK_MSG(size <= compiled_size + slack, "%s has %zu bytes, and was compiled with %zu", name, size,
              compiled_size);
    // One instance may be aligned by luck.
    Link *objects[8];
    for (int i = 0; i < 8; i++) {
        objects[i] = class_createInstance(class, 16 * i);
        [objects[i] fill];
        [objects[i] check];
    }
    for (int i = 0; i < 8; i++) object_dispose(objects[i]);
}

#define CHECK_CHAINS(k, first, second, third) \
    check_class("Bottom" #k, sizeof(struct Bottom##k##Ivars), \
                first##_SLACK + second##_SLACK + third##_SLACK + 2 * DOUBT_SLACK); \
    check_class("Grandchild" #k, sizeof(struct Grandchild##k##Ivars), \
                first##_SLACK + second##_SLACK + 2 * third##_SLACK + 2 * MOVE_SLACK);

// clang ends an @interface whose last ivar is a bit-field with an unnamed one.
@interface Particle : Link {
    int kind;
    unsigned age : 8, shade : 24;
}
@property(nonatomic) Vector16 velocity;
@end
@implementation Particle
@end

// This _Alignas leaves no padding, and the bit-fields' integers push it along.
@interface Snug : Link {
    int kind;
    unsigned age : 8, shade : 24;
    _Alignas(16) float cells[4];
}
@end
@implementation Snug
@end

// `wide` and `last` each take two bytes, and the first bit-field's integer pushes them along.
#pragma clang diagnostic ignored "-Wattribute-packed-for-bitfield"
@interface Straddler : Link {
  @public
    unsigned long pusher : 16;
    unsigned char half : 4, wide : 8 __attribute__((packed)), plain;
    unsigned char rest : 4, last : 8 __attribute__((packed));
}
@end
@implementation Straddler
@end
@interface AfterStraddler : Straddler {
  @public
    unsigned char next;
}
@end
@implementation AfterStraddler
@end

// The two unnamed ivars that clang adds here share an offset variable.
@interface Bulky : Link {
    char bulk[2048];
}
@end
@implementation Bulky
@end
@interface Switches : Bulky {
    unsigned first : 1;
}
@end
@interface Switches () {
    unsigned second : 1;
}
@end
@implementation Switches
@end

static ptrdiff_t offset_of(const char *class, const char *ivar) {
    return ivar_getOffset(class_getInstanceVariable(objc_getClass(class), ivar));
}

int main(void) {
    CHAINS(CHECK_CHAINS)
    CHECK_EQ(offset_of("Particle", "_velocity") % 16, 0);
    CHECK_EQ(offset_of("Snug", "cells") % 16, 0);
    CHECK_EQ(class_getInstanceSize(objc_getClass("Switches")), 8 + 2048 + 8);
    AfterStraddler *packed = class_createInstance(objc_getClass("AfterStraddler"), 0);
    packed->wide = packed->last = 255, packed->plain = packed->next = 0;
    CHECK_EQ(packed->wide + packed->last, 510);
    object_dispose(packed);
}
