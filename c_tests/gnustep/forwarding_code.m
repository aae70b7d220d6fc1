// The code that Base's hook supplies for a forwarded message dies with the pool, so a lookup must
// not hand it out.
// library: parts/foundation.m
#include "parts/foundation.h"
#include "test.h"
#include <objc/hooks.h>

static bool is_good_for_a_call;

static long one_call(id self, SEL selector, long value) {
    CHECK(self && selector && is_good_for_a_call);
    is_good_for_a_call = false;
    return value + 1;
}

static IMP supply(id receiver, SEL selector) {
    is_good_for_a_call = receiver && selector;
    return (IMP)(void *)one_call;
}

int main(void) {
    __objc_msg_forward2 = supply;
    id object = [MockObject new];
    SEL selector = sel_registerName("successor:");
    struct objc_super super = {object, object_getClass(object)};
    IMP kept[] = {class_getMethodImplementation(super.super_class, selector), objc_msg_lookup(object, selector),
                  objc_msg_lookup_super(&super, selector)};
    for (int i = 0; i < 6; i++) {
        is_good_for_a_call = false;
        CHECK_EQ(((long (*)(id, SEL, long))(void *)kept[i % 3])(object, selector, i), i + 1);
    }
    [object release];
}
