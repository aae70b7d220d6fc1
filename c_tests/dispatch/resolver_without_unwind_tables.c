// A resolver that looks up its own selector comes to an end even if the stack cannot be walked past it.
// cflags: -fno-exceptions -fno-asynchronous-unwind-tables -fno-unwind-tables
#include "probe.h"

static int questions;

static BOOL resolve(METHOD, SEL selector) {
    CHECK(++questions < 100);
    if (!class_getInstanceMethod((Class)self, selector))
        class_addMethod((Class)self, selector, AS_IMP(return_self), "@16@0:8");
    return YES;
}

int main(void) {
    Class cls = subclass(probe_class(), "Curious");
    ADD_METHOD(metaclass(cls), "resolveInstanceMethod:", resolve);
    id probe = new_instance(cls);
    CHECK_PTR_EQ(SEND(id, probe, "late"), probe);
    objc_release(probe);
}
