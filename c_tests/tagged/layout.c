// Every tag carries its payload, and the objc_debug_* variables are enough to decode it.
#include "probe.h"

static uintptr_t plain(const void *pointer) {
    return (uintptr_t)pointer ^ objc_debug_taggedpointer_obfuscator;
}

static void check_as_a_debugger_would(const void *pointer, Class cls, uintptr_t payload) {
    uintptr_t bits = (uintptr_t)pointer;
    CHECK(bits & objc_debug_taggedpointer_mask);
    if ((bits & objc_debug_taggedpointer_ext_mask) == objc_debug_taggedpointer_ext_mask) {
        uintptr_t slot = bits >> objc_debug_taggedpointer_ext_slot_shift;
        slot &= objc_debug_taggedpointer_ext_slot_mask;
        CHECK_PTR_EQ(objc_debug_taggedpointer_ext_classes[slot], cls);
        CHECK_PTR_EQ(plain(pointer) << objc_debug_taggedpointer_ext_payload_lshift >>
                         objc_debug_taggedpointer_ext_payload_rshift, payload);
    } else {
        uintptr_t slot = bits >> objc_debug_taggedpointer_slot_shift;
        slot &= objc_debug_taggedpointer_slot_mask;
        CHECK_PTR_EQ(objc_debug_taggedpointer_classes[slot], cls);
        CHECK_PTR_EQ(plain(pointer) << objc_debug_taggedpointer_payload_lshift >>
                         objc_debug_taggedpointer_payload_rshift, payload);
    }
}

static uintptr_t tag_of_self(METHOD) { return _objc_getTaggedPointerTag(self); }

static void check_tag(unsigned tag, int payload_bits, uintptr_t low_bits) {
    char name[16];
    snprintf(name, sizeof name, "Tag%u", tag);
    Class cls = overriding(name, "tag", AS_IMP(tag_of_self));
    _objc_registerTaggedPointerClass(tag, cls);
    CHECK_PTR_EQ(_objc_getClassForTag(tag), cls);

    const uintptr_t all = (1ul << payload_bits) - 1, payloads[] = {0, 1, 0xabcdef, all / 2, all};
    for (size_t i = 0; i < sizeof payloads / sizeof *payloads; i++) {
        void *pointer = _objc_makeTaggedPointer(tag, payloads[i]);
        CHECK(_objc_isTaggedPointer(pointer) && _objc_isTaggedPointerOrNil(pointer));
        CHECK_PTR_EQ(plain(pointer), payloads[i] << (64 - payload_bits) | low_bits);
        CHECK_PTR_EQ(_objc_getTaggedPointerValue(pointer), payloads[i]);
        CHECK_PTR_EQ(object_getClass(pointer), cls);
        CHECK_EQ(SEND(uintptr_t, pointer, "tag"), tag);
        check_as_a_debugger_would(pointer, cls, payloads[i]);
    }

    const intptr_t greatest = all / 2, numbers[] = {0, 1, -1, greatest, -greatest - 1};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        void *pointer = _objc_makeTaggedPointer(tag, numbers[i]);
        CHECK_EQ(_objc_getTaggedPointerSignedValue(pointer), numbers[i]);
    }

    // What does not fit is cut off.
    CHECK_PTR_EQ(_objc_makeTaggedPointer(tag, ~all | 5), _objc_makeTaggedPointer(tag, 5));
}

int main(void) {
    CHECK(_objc_taggedPointersEnabled());
    CHECK_EQ(objc_debug_taggedpointer_obfuscator & 15, 0);
    for (unsigned tag = 0; tag <= 6; tag++) check_tag(tag, 60, tag << 1 | 1);
    for (unsigned tag = 8; tag <= 263; tag++) check_tag(tag, 52, (tag - 8) << 4 | 15);

    id object = new_probe();
    CHECK(!_objc_isTaggedPointer(object) && !_objc_isTaggedPointerOrNil(object));
    CHECK(!_objc_isTaggedPointer(NULL) && _objc_isTaggedPointerOrNil(NULL));
    for (uintptr_t bits = 1; bits < 8; bits++)
        CHECK(_objc_isTaggedPointer((void *)(0x1000 | bits)));
    objc_release(object);
}
