// Key-value coding writes a bit-field as a whole integer, which must not reach another ivar.
#include "test.h"

#include <objc/encoding.h>
#include <objc/runtime.h>

__attribute__((objc_root_class))
@interface Flags {
@public
    Class isa;
    short before;
    unsigned low : 12, high : 4;
    int after;
    long double aligned;
    char text[15];
    unsigned long last : 3;
}
@end
@implementation Flags
@end

static void clear_as_an_integer(Flags *flags, const char *name) {
    Class class = object_getClass(flags);
    Ivar ivar = class_getInstanceVariable(class, name);
    size_t offset = ivar_getOffset(ivar), size = objc_sizeof_type(ivar_getTypeEncoding(ivar));
    CHECK(offset + size <= class_getInstanceSize(class));
    memset((char *)flags + offset, 0, size);
}

int main(void) {
    Flags *flags = class_createInstance(objc_getClass("Flags"), 0);
    flags->before = flags->after = -1;
    flags->low = 0xabc, flags->high = 9, flags->last = 5;
    CHECK(flags->low == 0xabc && flags->high == 9 && flags->last == 5);
    CHECK_EQ((uintptr_t)&flags->aligned % _Alignof(long double), 0);

    clear_as_an_integer(flags, "low");
    CHECK(flags->low == 0 && flags->high == 9);
    clear_as_an_integer(flags, "high");
    clear_as_an_integer(flags, "last");
    CHECK(flags->before == -1 && flags->after == -1);
    object_dispose(flags);
}
