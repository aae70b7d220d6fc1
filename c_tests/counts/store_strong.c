// objc_storeStrong retains the new value, stores it and only then releases the old.
#include "probe.h"

static id variable, expected;

static id retain_and_look(METHOD) {
    CHECK_PTR_EQ(variable, expected);
    return marked_retain(self, command);
}

static void look(id self UNUSED) {
    CHECK_PTR_EQ(variable, expected);
    mark('d');
}

static void store_another(id self UNUSED) {
    id value = new_named('c');
    objc_storeStrong(&variable, value);
    objc_release(value);
}

int main(void) {
    id marking = new_instance(marking_class());
    objc_storeStrong(&variable, marking);
    CHECK_TRAIL("+");
    objc_storeStrong(&variable, marking);
    CHECK_TRAIL("");

    // During the retain the variable holds the old value, and no poison.
    id looker = new_instance(overriding("Looker", "retain", AS_IMP(retain_and_look)));
    expected = marking;
    objc_storeStrong(&variable, looker);
    CHECK_TRAIL("+-");
    objc_storeStrong(&variable, nil);
    _objc_rootRelease(looker);
    _objc_rootRelease(marking);
    CHECK_ALIVE(0);

    // The old value is the new one's only owner.
    variable = new_probe_that(look, 0);
    expected = PROBE(variable)->held = new_probe();
    objc_storeStrong(&variable, expected);
    CHECK_TRAIL("d");
    CHECK(is_alive(variable) && count_of(variable) == 1);

    // The old value's dealloc has the last word.
    PROBE(variable)->last_words = store_another;
    objc_storeStrong(&variable, nil);
    CHECK_ALIVE(1);
    objc_storeStrong(&variable, tagged_value(1));
    CHECK_TRAIL("c");
    CHECK_ALIVE(0);
}
