// An object with a raw isa has all the same abilities, and its first word is never written.
#include "isa_fields.h"

static char key;

static void live_and_die(id object, Class cls) {
    id weak;
    CHECK_PTR_EQ(isa_of(object), cls);
    CHECK_EQ(count_of(object), 1);
    retain_times(object, 300);
    objc_initWeak(&weak, object);
    hand_to(object, &key, new_probe());
    CHECK_EQ(count_of(object), 301);
    release_times(object, 300);
    CHECK_PTR_EQ(weak_target(&weak), object);
    CHECK_PTR_EQ(isa_of(object), cls);
    objc_release(object);
    CHECK(!weak);
    CHECK_ALIVE(0);
}

int main(void) {
    id batch[3];
    CHECK_EQ(class_createInstances(probe_class(), 8, batch, 3), 3);
    for (int i = 0; i < 3; i++) live_and_die(enrol(batch[i]), probe_class());
    CHECK_EQ(class_createInstances(Nil, 0, batch, 3), 0);

    Class os_object = subclass(probe_class(), "OS_object"), queue = subclass(os_object, "Queue");
    live_and_die(new_instance(os_object), os_object);
    live_and_die(new_instance(queue), queue);

    Class *by_hand = calloc(1, sizeof(Probe));
    *by_hand = probe_class();
    live_and_die(enrol((id)by_hand), probe_class());

    CHECK_PTR_EQ(*(Class *)queue, metaclass(queue));
    objc_retain((id)queue);
    hand_to((id)queue, &key, new_probe());
    CHECK_PTR_EQ(*(Class *)queue, metaclass(queue));
    objc_removeAssociatedObjects((id)queue);
    CHECK_ALIVE(0);
}
