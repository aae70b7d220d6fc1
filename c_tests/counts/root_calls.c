// The rest of what a root class builds on.
#include "probe.h"

static void finalize(void) { _objc_rootFinalize(new_probe()); }

int main(void) {
    id object = _objc_rootAlloc(probe_class()), weak;
    CHECK_PTR_EQ(object_getClass(object), probe_class());
    CHECK_PTR_EQ(_objc_rootInit(object), object);
    CHECK_PTR_EQ(_objc_rootHash(object), object);
    CHECK_PTR_EQ(objc_retainedObject(object), object);
    CHECK_PTR_EQ(objc_unretainedObject(object), object);
    CHECK_PTR_EQ(objc_unretainedPointer(object), object);
    CHECK(objc_should_deallocate(object));
    CHECK_EQ(count_of(object), 1);

    // The caller of _objc_rootReleaseWasZero does the deallocating.
    hand_to(object, &weak, new_probe());
    objc_initWeak(&weak, object);
    CHECK(_objc_rootReleaseWasZero(object));
    CHECK(_objc_rootIsDeallocating(object) && !weak_target(&weak));
    CHECK_ALIVE(1);
    _objc_rootDealloc(object);
    CHECK(!weak);
    CHECK_ALIVE(0);

    // Zones are ignored.
    object = enrol(_objc_rootAllocWithZone(probe_class(), (void *)&weak));
    CHECK(_objc_rootZone(object) != (void *)&weak);
    objc_release(object);
    CHECK_ALIVE(0);

    CHECK_FATAL(finalize, "inalize");
}
