// A class with very many properties, protocols and ivars still tells new ones from those it has.
#include <objc/runtime.h>
#include "racing.h"
#include "test.h"

static const char *numbered(int number) {
    static char name[32];
    snprintf(name, sizeof name, "member%d", number);
    return name;
}

static Protocol *registered(const char *name, Protocol *adopted) {
    Protocol *protocol = objc_allocateProtocol(name);
    if (adopted) protocol_addProtocol(protocol, adopted);
    objc_registerProtocol(protocol);
    return protocol;
}

static void properties(Class cls, int count) {
    objc_property_attribute_t integer = {"T", "i"}, real = {"T", "d"};
    for (int i = 0; i < count; i++) CHECK(class_addProperty(cls, numbered(i), &integer, 1));
    for (int i = 0; i < count; i++) CHECK(!class_addProperty(cls, numbered(i), &real, 1));
    class_replaceProperty(cls, numbered(0), &real, 1);
    CHECK_STR_EQ(property_getAttributes(class_getProperty(cls, numbered(0))), "Td");
    CHECK_STR_EQ(property_getAttributes(class_getProperty(cls, numbered(1))), "Ti");
}

static void protocols(Class cls, int count) {
    Protocol *common = registered("Common", NULL);
    for (int i = 0; i < count; i++) CHECK(class_addProtocol(cls, registered(numbered(i), common)));
    Class subclass = objc_allocateClassPair(cls, "Below", 0);
    for (int i = 0; i < count; i++) CHECK(!class_addProtocol(subclass, objc_getProtocol(numbered(i))));
    CHECK(!class_addProtocol(cls, common));

    // One that is not registered yet can still come to adopt another.
    Protocol *open = objc_allocateProtocol("Open"), *late = registered("Late", NULL);
    CHECK(class_addProtocol(cls, open) && !class_addProtocol(cls, open));
    protocol_addProtocol(open, late);
    CHECK(!class_addProtocol(cls, late));
}

static void ivars(Class cls, int count) {
    for (int i = 0; i < count; i++) CHECK(class_addIvar(cls, numbered(i), 8, 3, "q"));
    for (int i = 0; i < count; i++) CHECK(!class_addIvar(cls, numbered(i), 8, 3, "q"));
    CHECK_EQ(class_getInstanceSize(cls), 8 + 8 * count);
}

// Ivars that come after a change of superclass lie beyond the new one's.
static void ivar_after_new_superclass(Class large) {
    Class cls = objc_allocateClassPair(objc_allocateClassPair(Nil, "Small", 0), "Moved", 0);
    class_setSuperclass(cls, large);
    CHECK(class_addIvar(cls, "last", 8, 3, "q"));
    CHECK_EQ(ivar_getOffset(class_getInstanceVariable(cls, "last")), class_getInstanceSize(large));
}

int main(void) {
    Class cls = objc_allocateClassPair(Nil, "Crowded", 0);
    int count = scaled(20000);
    ivars(cls, count);
    objc_registerClassPair(cls);
    properties(cls, count);
    protocols(cls, count);
    ivar_after_new_superclass(cls);
}
