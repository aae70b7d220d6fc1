// Ivars of a class made at run time, which have no recorded ownership.
// stderr: has no ivar "object": it belongs to another class
#include "test.h"
#include <objc/objc-arc.h>
#include <objc/objc-internal.h>
#include <objc/runtime.h>

// What a binary that was built against libobjc2's headers calls.
Ivar libobjc2_get(id, const char *, void **) __asm__("object_getInstanceVariable");
Ivar libobjc2_set(id, const char *, void *) __asm__("object_setInstanceVariable");

typedef struct { double x, y; } Point;
static Class plain, record;

static Ivar ivar(const char *name) { return class_getInstanceVariable(record, name); }
static void *address(id object, const char *name) { return (char *)object + ivar_getOffset(ivar(name)); }

static void defaults(id owner, id value) {
    object_setIvar(owner, ivar("object"), value);
    CHECK(object_getIvar(owner, ivar("object")) == value && _objc_rootRetainCount(value) == 1);
    CHECK(object_setInstanceVariable(owner, "object", nil) == ivar("object"));
    CHECK(!object_getIvar(owner, ivar("object")) && _objc_rootRetainCount(value) == 1);

    object_setIvarWithStrongDefault(owner, ivar("object"), value);
    CHECK_EQ(_objc_rootRetainCount(value), 2);
    CHECK(object_setInstanceVariableWithStrongDefault(owner, "object", nil));
    CHECK_EQ(_objc_rootRetainCount(value), 1);
}

static void narrow_ivars_spare_their_neighbours(id owner) {
    object_setIvar(owner, ivar("second"), (id)(uintptr_t)0x22);
    object_setIvar(owner, ivar("first"), (id)~(uintptr_t)0);
    CHECK_PTR_EQ(object_getIvar(owner, ivar("first")), 0xff);
    CHECK_PTR_EQ(object_getIvar(owner, ivar("second")), 0x22);
}

static void by_name(id owner, id value) {
    void *found;
    Point point = {1, 2};
    object_setInstanceVariable(owner, "object", value);
    CHECK(object_getInstanceVariable(owner, "object", &found) == ivar("object") && found == value);
    object_setInstanceVariable(owner, "point", &point);
    CHECK(object_getInstanceVariable(owner, "point", &found) && ((Point *)found)->y == 2);
    CHECK(!object_getInstanceVariable(owner, "missing", &found) && !found);
    CHECK(!object_setInstanceVariable(owner, "missing", value));

    CHECK(libobjc2_set(owner, "object", &owner) && object_getIvar(owner, ivar("object")) == owner);
    CHECK(libobjc2_get(owner, "object", &found) && found == address(owner, "object"));
}

static void copying(void) {
    size_t size = class_getInstanceSize(record);
    for (size_t extra = 8; extra <= 512; extra *= 4) {
        id original = objc_retain(class_createInstance(record, extra));
        memset((char *)original + sizeof(Class), 0x58, size + extra - sizeof(Class));
        id copy = object_copy(original, extra);
        CHECK(memcmp((Class *)copy + 1, (Class *)original + 1, size + extra - sizeof(Class)) == 0);
        CHECK(object_getClass(copy) == record && _objc_rootRetainCount(copy) == 1);
        object_dispose(copy);
        object_dispose(original);
    }
    // libobjc2's callers pass the whole size. The checkers would see a read past the original.
    id original = class_createInstance(record, 0);
    object_setIvar(original, ivar("object"), original);
    id copy = object_copy(original, size);
    CHECK(object_getIvar(copy, ivar("object")) == original);
    object_dispose(copy);
    object_dispose(original);
}

static void nothing_to_access(id owner) {
    id tagged = (id)(uintptr_t)0x14;
    void *found = owner;
    CHECK(!object_copy(nil, 0) && object_copy(tagged, 0) == tagged);
    object_setIvar(nil, ivar("object"), owner);
    object_setIvar(tagged, ivar("object"), owner);
    object_setIvar(owner, NULL, owner);
    CHECK(!object_getIvar(nil, ivar("object")) && !object_getIvar(tagged, ivar("object")));
    CHECK(!object_getIvar(owner, NULL) && !object_setInstanceVariable(owner, NULL, owner));
    CHECK(!object_getInstanceVariable(tagged, "object", &found) && !found);
    CHECK(object_getInstanceVariable(owner, "object", NULL));
}

int main(void) {
    plain = objc_allocateClassPair(Nil, "Plain", 0);
    objc_registerClassPair(plain);
    record = objc_allocateClassPair(plain, "Record", 0);
    CHECK(class_addIvar(record, "first", 1, 0, "c") && class_addIvar(record, "second", 1, 0, "c"));
    CHECK(class_addIvar(record, "point", sizeof(Point), 3, "{Point=dd}"));
    CHECK(class_addIvar(record, "object", sizeof(id), 3, "@"));
    objc_registerClassPair(record);

    id owner = class_createInstance(record, 0), value = class_createInstance(plain, 0);
    defaults(owner, value);
    narrow_ivars_spare_their_neighbours(owner);
    by_name(owner, value);
    copying();
    nothing_to_access(owner);
    object_setIvar(value, ivar("object"), owner);
    object_dispose(owner);
    object_dispose(value);
}
