// Compiled ivars move past a superclass that is larger than the subclass's compiler knew.
// with: ../support/tracked.m parts/grown.m
// variant: clang-19 abi-2.2
#include "parts/grown.h"
#include "test.h"

typedef double Wide __attribute__((vector_size(32)));

@interface Packed : Grown {
@public
    char in_padding;
    unsigned low : 3, high : 9;
    long double precise;
    Wide wide;
    char last;
}
@end
@implementation Packed
@end

@interface Empty : Packed
@end
@implementation Empty
@end

@interface Owner : Tracked {
    id strong[2];
    long number;
    __weak id weak;
    id another;
}
@end
@implementation Owner
@end

__attribute__((objc_root_class))
@interface NoIsa
@end
@implementation NoIsa
@end

@interface AfterNoIsa : NoIsa {
    int first;
}
@end
@implementation AfterNoIsa
@end

static ptrdiff_t offset(const char *cls, const char *name) {
    return ivar_getOffset(class_getInstanceVariable(objc_getClass(cls), name));
}

int main(void) {
    Empty *object = [Empty new];
    [object fill];
    object->in_padding = object->last = 1;
    object->low = 5;
    object->high = 300;
    object->precise = 2.5;
    object->wide = (Wide){1, 2, 3, 4};
    CHECK([object isIntact] && object->low == 5 && object->high == 300 && object->wide[3] == 4);
    CHECK(offset("Packed", "in_padding") > offset("Grown", "hidden"));
    CHECK_EQ((uintptr_t)&object->precise % _Alignof(long double), 0);
    CHECK_EQ((uintptr_t)&object->wide % _Alignof(Wide), 0);
    size_t size = class_getInstanceSize([Packed class]);
    CHECK(size % 8 == 0 && size > (size_t)offset("Packed", "last"));
    CHECK_EQ(class_getInstanceSize([Empty class]), size);

    CHECK_EQ(offset("Tracked", "isa"), 0);
    CHECK_EQ(class_getInstanceSize(objc_getClass("NoIsa")), 8);
    CHECK_EQ(offset("AfterNoIsa", "first"), 8);

    CHECK_STR_EQ((const char *)class_getIvarLayout([Owner class]), "\x02\x21");
    CHECK_STR_EQ((const char *)class_getWeakIvarLayout([Owner class]), "\x31");
}
