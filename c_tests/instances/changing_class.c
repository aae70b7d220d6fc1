// The runtime chooses some messages by what a class has. Another thread may change that class.
#include "probe.h"
#include "racing.h"

static id changing;
static Class first, second;
static void (*ask)(void);
static atomic_bool is_over;

static void change_class_or_ask(int index) {
    while (index == 0 && !is_over) object_setClass(changing, second), object_setClass(changing, first);
    for (long i = scaled(300000); index == 1 && i > 0; i--) ask();
    is_over = true;
}

static void ask_while_changing(id object, Class other, void (*question)(void)) {
    changing = object, first = object_getClass(object), second = other, ask = question;
    is_over = false;
    race(2, change_class_or_ask);
}

static id copy_by_retaining(METHOD) { return objc_retain(self); }

static void set_a_copying_property(void) {
    id owner = new_probe();
    objc_setProperty_nonatomic_copy(owner, NULL, changing, offsetof(Probe, held));
    CHECK_PTR_EQ(PROBE(owner)->held, changing);
    objc_release(owner);
}

static id create(METHOD) { return class_createInstance((Class)self, 0); }

static void allocate(void) {
    id object = _objc_rootAlloc((Class)changing);
    CHECK_PTR_EQ(object_getClass(object), changing);
    object_dispose(object);
}

int main(void) {
    id object = new_instance(overriding("Plain", "copy", AS_IMP(copy_by_retaining)));
    Class zoned = overriding("Zoned", "copyWithZone:", AS_IMP(copy_by_retaining));
    ask_while_changing(object, zoned, set_a_copying_property);
    objc_release(object);
    CHECK_ALIVE(0);

    Class allocating = subclass(probe_class(), "Allocating");
    ADD_METHOD(metaclass(allocating), "allocWithZone:", create);
    class_getMethodImplementation(allocating, sel_registerName("dealloc"));
    ask_while_changing((id)allocating, metaclass(probe_class()), allocate);
}
