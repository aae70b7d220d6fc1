// Apple's tags and GNUstep's share one table, which refuses a tag that is invalid or taken.
#include "probe.h"

static Class first, second;
static unsigned tag;

static void register_second(void) { _objc_registerTaggedPointerClass(tag, second); }

static void taken_until_freed(unsigned wanted, const char *text) {
    tag = wanted;
    CHECK(!_objc_getClassForTag(tag));
    _objc_registerTaggedPointerClass(tag, first);
    _objc_registerTaggedPointerClass(tag, first);
    CHECK_FATAL(register_second, text, "First", "Second", address_text(first),
                address_text(second));

    _objc_registerTaggedPointerClass(tag, Nil);
    CHECK(!_objc_getClassForTag(tag));
    CHECK(!object_getClass(_objc_makeTaggedPointer(tag, 1)));
    register_second();
    CHECK_PTR_EQ(object_getClass(_objc_makeTaggedPointer(tag, 1)), second);
    _objc_registerTaggedPointerClass(tag, Nil);
}

static void invalid(unsigned wanted, const char *text) {
    tag = wanted;
    CHECK(!_objc_getClassForTag(tag));
    CHECK_FATAL(register_second, text, "invalid");
}

static void send_to_free_tag(void) { SEND(id, _objc_makeTaggedPointer(tag, 1), "greet"); }

static void small_objects(void) {
    CHECK(!objc_registerSmallObjectClass_np(first, 0));
    CHECK(!objc_registerSmallObjectClass_np(first, 8));
    for (uintptr_t small = 1; small <= 6; small++) {
        CHECK(objc_registerSmallObjectClass_np(first, small));
        CHECK(!objc_registerSmallObjectClass_np(second, small));
        for (uintptr_t payload = 0; payload < 4; payload++) {
            id value = (id)(payload << 3 | small);
            CHECK_PTR_EQ(object_getClass(value), first);
            CHECK_PTR_EQ(SEND(id, value, "self"), value);
        }
    }
    // Beside GNUstep Base's six tags, Apple's 3 and the extended ones remain.
    for (tag = 0; tag <= 6; tag++) {
        if (tag != 3) CHECK_FATAL(register_second, "First", "Second");
    }
    _objc_registerTaggedPointerClass(3, second);
    _objc_registerTaggedPointerClass(8, second);
    CHECK_PTR_EQ(object_getClass(_objc_makeTaggedPointer(3, 9)), second);
    CHECK(!objc_registerSmallObjectClass_np(first, 7));
}

int main(void) {
    first = subclass(probe_class(), "First");
    second = subclass(probe_class(), "Second");
    taken_until_freed(2, "tag 2");
    CHECK(!objc_debug_taggedpointer_classes[15]);
    taken_until_freed(200, "tag 200");
    CHECK_STR_EQ(class_getName(objc_debug_taggedpointer_classes[15]),
                 "__NSUnrecognizedTaggedPointer");

    invalid(7, "tag 7");
    invalid(264, "tag 264");
    invalid(65535, "tag 65535");
    tag = 5;
    CHECK_FATAL(send_to_free_tag, "greet");
    tag = 77;
    CHECK_FATAL(send_to_free_tag, "greet");
    small_objects();
}
