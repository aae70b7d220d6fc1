// Constructors run base first. Teardown is -dealloc, destructors from the most derived class,
// associations, weak variables, and free.
#include "probe.h"

static char key;
static id weak;
static bool leaf_refuses;
static Class leaf;

static id construct_base(METHOD) { return mark('B'), self; }
static id construct_leaf(METHOD) { return mark('L'), leaf_refuses ? nil : self; }
static void destruct_leaf(METHOD) { mark('l'); }

static void destruct_base(METHOD) {
    mark('b');
    if (weak) CHECK(objc_getAssociatedObject(self, &key));
}

static void check_weak_bytes_remain(id self UNUSED) {
    mark('a');
    CHECK(weak);
}

static Class with_structors(Class superclass, const char *name, IMP construct, IMP destruct) {
    Class cls = objc_allocateClassPair(superclass, name, 0);
    ADD_METHOD(cls, ".cxx_construct", construct);
    ADD_METHOD(cls, ".cxx_destruct", destruct);
    objc_registerClassPair(cls);
    return cls;
}

static id furnished(void) {
    id object = class_createInstance(leaf, 0);
    CHECK_TRAIL("BL");
    objc_initWeak(&weak, object);
    hand_to(object, &key, new_probe_that(check_weak_bytes_remain, 0));
    return object;
}

static void each_way_to_end(void) {
    id object = enrol(furnished());
    PROBE(object)->number = 'd';
    PROBE(object)->last_words = mark_number;
    objc_release(object);
    CHECK_TRAIL("dlba");
    CHECK(!weak);

    object_dispose(furnished());
    CHECK_TRAIL("lba");
    CHECK(!weak);

    free(objc_destructInstance(furnished()));
    CHECK_TRAIL("lba");
    CHECK(!weak);

    object = class_createInstance(probe_class(), 0);
    objc_initWeak(&weak, object);
    CHECK(_objc_rootReleaseWasZero(object));
    objc_clear_deallocating(object);
    CHECK(!weak);
    free(object);
}

static void alloc_leaf(void) { _objc_rootAlloc(leaf); }
static id offer_substitute(Class cls) { return mark('h'), (id)cls; }

static void a_constructor_may_refuse(void) {
    leaf_refuses = true;
    CHECK(!class_createInstance(leaf, 0));
    CHECK_TRAIL("BLb");
    Probe storage = {0};
    CHECK(!objc_constructInstance(leaf, &storage));
    CHECK_TRAIL("BLb");
    CHECK_FATAL(alloc_leaf, "allocate", "Leaf");
    _objc_setBadAllocHandler(offer_substitute);
    CHECK_PTR_EQ(_objc_rootAlloc(leaf), leaf);
    CHECK_TRAIL("BLbh");
}

static void initiate(METHOD) { mark('i'); }

static void dealloc_can_be_put_off(void) {
    Class patient = overriding("Patient", "_objc_initiateDealloc", AS_IMP(initiate));
    Class present = subclass(patient, "Present");
    _class_setCustomDeallocInitiation(patient);
    Class classes[] = {patient, present, subclass(present, "Future")};
    for (int i = 0; i < 3; i++) {
        id object = new_instance(classes[i]);
        objc_release(object);
        objc_release(objc_retain(object));
        CHECK_TRAIL("i");
        CHECK(is_alive(object) && _objc_rootIsDeallocating(object));
        _objc_deallocOnMainThreadHelper(object);
        CHECK_ALIVE(0);
    }
}

int main(void) {
    Class base =
        with_structors(probe_class(), "Base", AS_IMP(construct_base), AS_IMP(destruct_base));
    // The class between them has neither method, and must not run its superclass's again.
    leaf = with_structors(subclass(base, "Middle"), "Leaf", AS_IMP(construct_leaf),
                          AS_IMP(destruct_leaf));
    each_way_to_end();
    a_constructor_may_refuse();
    dealloc_can_be_put_off();
    CHECK_ALIVE(0);
}
