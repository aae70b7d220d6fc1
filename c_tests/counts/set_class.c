// object_setClass changes the class and nothing else, even when the kind of isa must change.
#include "isa_fields.h"

static char key;
static Class raw_class;
static id subject;

static void carries_everything(id object, Class to, long count, bool stays_packed) {
    id weak, value = new_probe();
    retain_times(object, count - 1);
    objc_initWeak(&weak, object);
    hand_to(object, &key, value);

    CHECK_PTR_EQ(object_setClass(object, to), probe_class());
    CHECK_PTR_EQ(object_getClass(object), to);
    CHECK_EQ(count_of(object), count);
    CHECK_PTR_EQ(object_setClass(object, probe_class()), to);
    CHECK_EQ(is_packed(object), stays_packed);
    CHECK_PTR_EQ(objc_getAssociatedObject(object, &key), value);

    release_times(object, count - 1);
    CHECK_PTR_EQ(weak_target(&weak), object);
    objc_release(object);
    CHECK(!weak);
    CHECK_ALIVE(0);
}

static void become_raw_while_dying(id self) {
    object_setClass(self, raw_class);
    CHECK(_objc_rootIsDeallocating(self) && !_objc_rootTryRetain(self));
    objc_release(objc_retain(self));
}

static void check_not_yet_changed(METHOD) {
    CHECK_PTR_EQ(object_getClass(subject), probe_class());
    mark('i');
}

static void initialises_the_new_class_first(void) {
    Class lazy = subclass(probe_class(), "Lazy");
    ADD_METHOD(metaclass(lazy), "initialize", check_not_yet_changed);
    subject = new_probe();
    object_setClass(subject, lazy);
    CHECK_TRAIL("i");
    objc_release(subject);
}

static void overrides_follow_the_class(void) {
    id object = new_probe();
    object_setClass(object, marking_class());
    objc_release(objc_retain(object));
    CHECK_TRAIL("+-");
    object_setClass(object, probe_class());
    objc_release(object);
    CHECK_TRAIL("");
}

int main(void) {
    const bool packs = !test_mode_is("raw-isa");
    Class other = subclass(probe_class(), "Other");
    raw_class = subclass(probe_class(), "OS_object");
    const long counts[] = {1, 2, 255, 256, 1000};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        carries_everything(new_probe(), other, counts[i], packs);
        carries_everything(new_probe(), raw_class, counts[i], false);
        carries_everything(new_raw_probe(), other, counts[i], false);
    }

    id zeroed = calloc(1, sizeof(Probe));
    CHECK(!object_setClass(zeroed, probe_class()));
    CHECK_EQ(is_packed(zeroed), packs);
    CHECK_EQ(count_of(zeroed), 1);
    objc_release(enrol(zeroed));
    CHECK(!object_setClass(nil, other));

    id dying = new_probe_that(become_raw_while_dying, 0), weak;
    objc_initWeak(&weak, dying);
    objc_release(dying);
    CHECK(!weak);

    initialises_the_new_class_first();
    overrides_follow_the_class();
    CHECK_ALIVE(0);
}
