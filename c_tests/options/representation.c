// The variables that turn off nonpointer isas, tagged pointers and their obfuscation.
#include "isa_fields.h"
#include "scenarios.h"

static void show_isa(void) {
    id object = new_probe();
    fputs(is_packed(object) ? "packed" : "raw", stderr);
    objc_release(object);
}

// With nothing else called first, since a program may make a tagged pointer at any time.
static void show_tagged_bits(void) {
    fputs(address_text(_objc_makeTaggedPointer(3, 0x2a)), stderr);
}

static void without_tagged_pointers(void) {
    CHECK(!_objc_taggedPointersEnabled());
    CHECK(!objc_debug_taggedpointer_mask && !objc_debug_taggedpointer_ext_mask);
    CHECK(!objc_debug_taggedpointer_slot_mask && !objc_debug_taggedpointer_ext_slot_mask);
    CHECK(!objc_debug_taggedpointer_payload_rshift && !objc_debug_taggedpointer_ext_payload_rshift);
    CHECK(!objc_debug_taggedpointer_ext_slot_shift);

    // Compiled literals cannot be turned off.
    id literal = (id)0xD1A4000000000014;
    CHECK(objc_registerSmallObjectClass_np(probe_class(), 4));
    objc_release(objc_retain(literal));
    CHECK_PTR_EQ(SEND(id, literal, "self"), literal);
    _objc_registerTaggedPointerClass(3, probe_class());
}

int main(int count UNUSED, char **arguments) {
    PLAY_SCENARIO(arguments, show_isa);
    PLAY_SCENARIO(arguments, show_tagged_bits);
    PLAY_SCENARIO(arguments, without_tagged_pointers);

    CHECK_STR_EQ(reports_of("show_isa", "OBJC_DISABLE_NONPOINTER_ISA=YES"), "raw");
    CHECK_STR_EQ(reports_of("show_isa", "OBJC_DISABLE_NONPOINTER_ISA=NO"), "packed");

    CHECK_STR_EQ(reports_of("show_tagged_bits", "OBJC_DISABLE_TAG_OBFUSCATION=YES"), "0x2a7");
    const char *one_run = reports_of("show_tagged_bits", "OBJC_DISABLE_TAG_OBFUSCATION=NO");
    const char *another = reports_of("show_tagged_bits", "OBJC_DISABLE_TAG_OBFUSCATION=NO");
    CHECK(strcmp(one_run, another) != 0);

    CHECK_CONTAINS(fatal_reports_of("without_tagged_pointers", "OBJC_DISABLE_TAGGED_POINTERS=YES"),
                   "objc[", "disabled");
}
