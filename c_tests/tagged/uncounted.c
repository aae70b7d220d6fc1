// nil, tagged pointers and classes pass through every counting call untouched.
#include "pool_page.h"

static void passes_through(id value) {
    void *pool = objc_autoreleasePoolPush();
    id (*const calls[])(id) = {
        objc_retain, objc_autorelease, objc_retainAutorelease, objc_retain_autorelease,
        objc_autoreleaseReturnValue, objc_retainAutoreleaseReturnValue,
        objc_retainAutoreleasedReturnValue, objc_claimAutoreleasedReturnValue,
        objc_unsafeClaimAutoreleasedReturnValue,
    };
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) CHECK_PTR_EQ(calls[i](value), value);
    release_times(value, 300);
    CHECK(!objc_isUniquelyReferenced(value));

    id strong = nil, weak, copy;
    objc_storeStrong(&strong, value);
    CHECK_PTR_EQ(strong, value);
    objc_storeStrong(&strong, nil);
    CHECK_PTR_EQ(objc_initWeak(&weak, value), value);
    CHECK_PTR_EQ(weak, value);
    objc_copyWeak(&copy, &weak);
    objc_destroyWeak(&weak);
    objc_moveWeak(&weak, &copy);
    release_times(value, 2);
    CHECK_PTR_EQ(objc_loadWeak(&weak), value);
    objc_destroyWeak(&weak);

    if (_objc_isTaggedPointerOrNil(value)) {
        CHECK_PTR_EQ(objc_autoreleasePoolPush(), (id *)pool + 1);
    }
    objc_autoreleasePoolPop(pool);
    CHECK_TRAIL("");
}

int main(void) {
    use_a_pool();
    passes_through(nil);
    passes_through(tagged_value(0));
    passes_through((id)probe_class());
    passes_through((id)metaclass(probe_class()));
    _objc_registerTaggedPointerClass(100, marking_class());
    passes_through(_objc_makeTaggedPointer(100, 7));
    // These have no class at all.
    for (uintptr_t bits = 1; bits <= 6; bits++) passes_through((id)(0x5550 | bits));

    id value = tagged_value(42);
    CHECK_PTR_EQ(_objc_rootRetainCount(value), value);
    CHECK_PTR_EQ(_objc_rootRetain(value), value);
    CHECK_PTR_EQ(_objc_rootAutorelease(value), value);
    CHECK_PTR_EQ(objc_retain_fast_np(value), value);
    CHECK(_objc_rootTryRetain(value));
    CHECK(!_objc_rootIsDeallocating(value));
    CHECK(!_objc_rootReleaseWasZero(value));
    _objc_rootRelease(value);
    objc_release_fast_np(value);
    CHECK_PTR_EQ(object_copy(value, 0), value);
}
