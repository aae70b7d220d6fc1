// An instance is zeroed, aligned memory straight from malloc, with nothing in front of it.
#include "probe.h"
#include <malloc.h>

static void zeroed_even_when_reused(size_t extra) {
    size_t size = class_getInstanceSize(probe_class());
    for (int round = 0; round < 3; round++) {
        unsigned char *bytes = (unsigned char *)class_createInstance(probe_class(), extra);
        CHECK_EQ((uintptr_t)bytes % 16, 0);
        CHECK(malloc_usable_size(bytes) >= size + extra);
        CHECK_PTR_EQ(object_getIndexedIvars((id)bytes), bytes + size);
        for (size_t i = sizeof(Class); i < size + extra; i++) {
            CHECK_EQ(bytes[i], 0);
            bytes[i] = 0xff;
        }
        CHECK(!object_dispose((id)bytes));
    }
}

static void sizes_are_whole_words(void) {
    Class odd = objc_allocateClassPair(probe_class(), "Odd", 0);
    CHECK(class_addIvar(odd, "flag", 1, 0, "c"));
    objc_registerClassPair(odd);
    id object = new_instance(odd);
    CHECK_PTR_EQ(object_getIndexedIvars(object), (char *)object + sizeof(Probe) + 8);
    objc_release(object);
}

static void in_the_callers_memory(void) {
    Probe storage = {0};
    id weak;
    CHECK(!objc_constructInstance(Nil, &storage) && !objc_constructInstance(probe_class(), NULL));
    for (int round = 0; round < 2; round++) {
        id object = objc_constructInstance(probe_class(), &storage);
        CHECK_PTR_EQ(object, &storage);
        CHECK_PTR_EQ(object_getClass(object), probe_class());
        CHECK_EQ(count_of(object), 1);
        retain_times(object, 300);
        objc_initWeak(&weak, object);
        hand_to(object, &weak, new_probe());
        CHECK_PTR_EQ(objc_destructInstance(object), object);
        CHECK(!weak);
        CHECK_ALIVE(0);
        storage = (Probe){0};
    }
}

int main(void) {
    for (size_t extra = 0; extra < 300; extra++) zeroed_even_when_reused(extra);
    zeroed_even_when_reused(200000);
    sizes_are_whole_words();
    in_the_callers_memory();

    CHECK(!class_createInstance(Nil, 0) && !object_dispose(nil) && !objc_destructInstance(nil));
    CHECK(!object_getIndexedIvars(nil));
}
