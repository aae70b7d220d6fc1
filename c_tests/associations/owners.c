// Anything but nil can own associations, in any number, and owning one does not show.
#include "heap.h"
#include "isa_fields.h"
#include "racing.h"

enum { MANY = 200000 };

static char key, keys[MANY];
static id owners[MANY];

static void owns_until_removed(id owner, id neighbour) {
    long alive = objects_alive();
    Class cls = object_getClass(owner);
    id value = new_probe();
    hand_to(owner, &key, value);
    CHECK_PTR_EQ(object_getClass(owner), cls);
    objc_release(objc_retain(owner));
    objc_removeAssociatedObjects(neighbour);
    CHECK_PTR_EQ(objc_getAssociatedObject(owner, &key), value);
    CHECK(!objc_getAssociatedObject(neighbour, &key));
    CHECK_ALIVE(alive + 1);
    objc_removeAssociatedObjects(owner);
    CHECK_ALIVE(alive);
}

static void a_disposed_class_drops_its_own(void) {
    Class cls = subclass(probe_class(), "Brief");
    hand_to((id)cls, &key, new_probe());
    hand_to((id)metaclass(cls), &key, new_probe());
    objc_disposeClassPair(cls);
    CHECK_ALIVE(0);
}

static void noted(METHOD) {
    CHECK(objc_getAssociatedObject(self, &key));
    mark('n');
}

static void own_counting_is_told_of_the_first(void) {
    Class cls = overriding("OS_object", "retain", AS_IMP(probe_retain));
    ADD_METHOD(cls, "_noteAssociatedObjects", noted);
    id owner = new_instance(cls);
    hand_to(owner, &key, new_probe());
    hand_to(owner, keys, new_probe());
    CHECK_TRAIL("n");
    objc_release(owner);
}

// A cost that grew with the number of owners or keys would run into the time limit.
static void in_great_numbers(long count) {
    long before = heap_in_use();
    id value = new_probe();
    for (long i = 0; i < count; i++) hand_to(owners[i] = new_probe(), &key, objc_retain(value));
    for (long i = 0; i < count; i++) {
        CHECK_EQ(count_of(value), 1 + count - i);
        objc_release(owners[i]);
    }
    for (long i = 0; i < count; i++) hand_to(value, &keys[i], new_probe_that(NULL, i));
    for (long i = 0; i < count; i++)
        CHECK_EQ(PROBE(objc_getAssociatedObject(value, &keys[i]))->number, i);
    objc_release(value);
    CHECK_ALIVE(0);
    CHECK_HEAP_GROWTH(before, 1024);
}

static void give_nil_a_value(void) { hand_to(nil, &key, new_probe()); }

int main(void) {
    id object = new_probe(), raw = new_raw_probe();
    owns_until_removed(object, raw);
    owns_until_removed(raw, object);
    owns_until_removed((id)probe_class(), object);
    owns_until_removed((id)metaclass(probe_class()), (id)probe_class());
    owns_until_removed(tagged_value(1), tagged_value(2));
    objc_release(object);
    objc_release(raw);

    objc_setAssociatedObject(nil, &key, nil, OBJC_ASSOCIATION_RETAIN);
    objc_removeAssociatedObjects(nil);
    CHECK(!objc_getAssociatedObject(nil, &key));
    CHECK_FATAL(give_nil_a_value, "nil");

    a_disposed_class_drops_its_own();
    own_counting_is_told_of_the_first();
    in_great_numbers(scaled(MANY));
}
