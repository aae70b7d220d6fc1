// Associations made at any stage of an owner's death are released with it, and none is left for
// the next object at its address.
#include "probe.h"

static char keys[2];
static id owner;

static void associate_with_self(id self) { hand_to(self, keys, new_named('x')); }
static void destruct(METHOD) { associate_with_self(self); }

// Each value that dies gives the owner another, under the same key and a new one by turns.
static void leave_an_heir(id self) {
    long heirs = PROBE(self)->number;
    mark('h');
    if (heirs) hand_to(owner, &keys[heirs / 2 % 2], new_probe_that(leave_an_heir, heirs - 1));
}

static void remove_the_rest(id self UNUSED) {
    mark('r');
    objc_removeAssociatedObjects(owner);
}

static void end_owner(const char *expected) {
    objc_release(owner);
    CHECK_TRAIL(expected);
    CHECK_ALIVE(0);
    id successor = new_probe();
    // Only an object with an association of its own looks in the table.
    objc_setAssociatedObject(successor, trail, successor, OBJC_ASSOCIATION_ASSIGN);
    CHECK(!objc_getAssociatedObject(successor, &keys[0]) &&
          !objc_getAssociatedObject(successor, &keys[1]));
    objc_release(successor);
}

int main(void) {
    owner = new_probe_that(associate_with_self, 0);
    end_owner("x");

    owner = new_instance(overriding("Destructing", ".cxx_destruct", AS_IMP(destruct)));
    end_owner("x");

    owner = new_probe();
    hand_to(owner, keys, new_probe_that(leave_an_heir, 5));
    end_owner("hhhhhh");

    owner = new_probe();
    for (int i = 0; i < 2; i++) hand_to(owner, &keys[i], new_probe_that(remove_the_rest, 0));
    end_owner("rr");
}
