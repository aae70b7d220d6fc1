// Base moves and drops its weak slots without notice. The program's own are left as they are.
// library: parts/foundation.m
// variant: bfd -fno-plt
#include "parts/habits.h"

static void a_dropped_slot_is_never_written(void) {
    MockPointerArray *array = [MockPointerArray new];
    id object = [MockObject new];
    [array add:object];

    // The memory is put to another use, where the object's address means something else.
    id moved = array->slots[0];
    array->slots[0] = object;
    [object release];
    CHECK_PTR_EQ(array->slots[0], object);

    array->slots[0] = moved;
    CHECK_PTR_EQ([array retainedObjectAt:0], nil);
    [array release];
}

static void ordinary_calls_understand_its_slots(void) {
    MockPointerArray *array = [MockPointerArray new];
    id object = [MockObject new], own, copied;
    objc_initWeak(&own, object);
    [array add:object];
    objc_copyWeak(&copied, &array->slots[0]);
    CHECK_PTR_EQ(own, object);
    CHECK_PTR_EQ(objc_loadWeakRetained(&copied), object);
    [object release];
    [array release];

    [object release];
    CHECK_PTR_EQ(own, nil);
    CHECK_PTR_EQ(objc_loadWeakRetained(&copied), nil);
    objc_destroyWeak(&copied);
    objc_destroyWeak(&own);
}

static void a_slot_ends_with_a_lone_variable(void) {
    MockPointerArray *array = [MockPointerArray new];
    id object = [MockObject new], own;
    objc_initWeak(&own, object);
    [array add:object];
    [object release];
    id successor = [MockObject new];
    CHECK(!own && ![array retainedObjectAt:0]);
    [successor release];
    [array release];
}

// As Base does when it copies a weak map table.
static void a_slots_contents_can_be_stored_as_the_object(void) {
    MockPointerArray *original = [MockPointerArray new], *copy = [MockPointerArray new];
    id object = [MockObject new];
    [original add:object];
    [copy add:original->slots[0]];
    CHECK_PTR_EQ([copy retainedObjectAt:0], object);
    CHECK_EQ(object_getRetainCount_np(object), 2);
    [object release];

    [object release];
    [copy add:original->slots[0]];
    CHECK(![copy retainedObjectAt:0] && ![copy retainedObjectAt:1]);
    [original release];
    [copy release];
}

int main(void) {
    check_weak_slots_can_move();
    a_dropped_slot_is_never_written();
    ordinary_calls_understand_its_slots();
    a_slot_ends_with_a_lone_variable();
    a_slots_contents_can_be_stored_as_the_object();
}
