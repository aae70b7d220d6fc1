// The nine fields of the nonpointer isa.
// skip: raw-isa (such objects have no fields)
#include "isa_fields.h"

static char key;

static void check_dying_word(id self) {
    CHECK_EQ(inline_count(self), 0);
    CHECK_PTR_EQ(flags_of(self), HAS_ASSOC | WEAKLY_REFERENCED | DEALLOCATING);
    CHECK_PTR_EQ(object_getClass(self), probe_class());
    mark('d');
}

static void debugger_variables(void) {
#if defined(__x86_64__)
    CHECK_PTR_EQ(objc_debug_isa_class_mask, 0x00007ffffffffff8);
    CHECK_PTR_EQ(objc_debug_isa_magic_mask, 0x001f800000000001);
    CHECK_PTR_EQ(objc_debug_isa_magic_value, 0x001d800000000001);
#else
    CHECK_PTR_EQ(objc_debug_isa_class_mask, 0x0000fffffffffff8);
    CHECK_PTR_EQ(objc_debug_isa_magic_mask, 0x001f000000000001);
    CHECK_PTR_EQ(objc_debug_isa_magic_value, 0x001d000000000001);
#endif
    CHECK_EQ(objc_debug_indexed_isa_magic_mask | objc_debug_indexed_isa_magic_value, 0);
    CHECK_EQ(objc_debug_indexed_isa_index_mask | objc_debug_indexed_isa_index_shift, 0);
}

static void flags_stay_set(void) {
    id object = new_probe_that(check_dying_word, 0), weak;
    CHECK_PTR_EQ(isa_of(object), objc_debug_isa_magic_value | (uintptr_t)probe_class() | 1ul << 56);
    objc_initWeak(&weak, object);
    objc_destroyWeak(&weak);
    CHECK_PTR_EQ(flags_of(object), WEAKLY_REFERENCED);
    hand_to(object, &key, new_probe());
    objc_removeAssociatedObjects(object);
    CHECK_PTR_EQ(flags_of(object), WEAKLY_REFERENCED | HAS_ASSOC);
    objc_release(object);
    CHECK_TRAIL("d");
}

static void destructor_flag_follows_the_class(void) {
    Class destructing = overriding("Destructing", ".cxx_destruct", AS_IMP(return_self));
    id object = new_instance(subclass(destructing, "Heir"));
    CHECK_PTR_EQ(flags_of(object), HAS_CXX_DTOR);
    object_setClass(object, probe_class());
    CHECK_PTR_EQ(flags_of(object), 0);
    object_setClass(object, destructing);
    CHECK_PTR_EQ(flags_of(object), HAS_CXX_DTOR);
    objc_release(object);
}

#define CHECK_COUNTS(object, in_isa, in_side_table)                              \
    do {                                                                         \
        CHECK_EQ(inline_count(object), in_isa);                                  \
        CHECK_EQ(count_of(object), (in_isa) + (in_side_table));                  \
        CHECK_PTR_EQ(flags_of(object), (in_side_table) ? HAS_SIDETABLE_RC : 0);  \
    } while (0)

static void half_moves_each_way(void) {
    id object = new_probe();
    retain_times(object, 254);
    CHECK_COUNTS(object, 255, 0);
    objc_retain(object);
    CHECK_COUNTS(object, 128, 128);
    retain_times(object, 128);
    CHECK_COUNTS(object, 128, 256);
    release_times(object, 128);
    CHECK_COUNTS(object, 0, 256);
    objc_release(object);
    CHECK_COUNTS(object, 127, 128);
    release_times(object, 127);

    // With nothing inline the object is as alive as ever.
    CHECK_COUNTS(object, 0, 128);
    CHECK(!_objc_rootIsDeallocating(object) && !objc_isUniquelyReferenced(object));
    CHECK(_objc_rootTryRetain(object));
    CHECK_COUNTS(object, 1, 128);
    CHECK(!objc_isUniquelyReferenced(object));
    release_times(object, 2);
    CHECK_COUNTS(object, 127, 0);
    release_times(object, 127);
}

int main(void) {
    debugger_variables();
    flags_stay_set();
    destructor_flag_follows_the_class();
    half_moves_each_way();
    CHECK_ALIVE(0);
}
