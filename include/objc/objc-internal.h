/* The calls for root classes, tagged pointers, and variables for debuggers. */
#ifndef ARCRT_OBJC_OBJC_INTERNAL_H
#define ARCRT_OBJC_OBJC_INTERNAL_H

#include "objc-arc.h"

OBJC_BEGIN_DECLS

/** Names a class of tagged pointers. Tags 0 to 6 carry 60 bits, and 8 to 263 carry 52. */
typedef uint16_t objc_tag_index_t;
enum {
    OBJC_TAG_NSAtom = 0,
    OBJC_TAG_1 = 1,
    OBJC_TAG_NSString = 2,
    OBJC_TAG_NSNumber = 3,
    OBJC_TAG_NSIndexPath = 4,
    OBJC_TAG_NSManagedObjectID = 5,
    OBJC_TAG_NSDate = 6,
    OBJC_TAG_RESERVED_7 = 7,
    OBJC_TAG_First60BitPayload = 0,
    OBJC_TAG_Last60BitPayload = 6,
    OBJC_TAG_First52BitPayload = 8,
    OBJC_TAG_Last52BitPayload = 263,
    OBJC_TAG_RESERVED_264 = 264
};

/* `make headers` generates this part from src/ffi/internal. */

/* End of the generated part. */

/*
 * The first word of an object is a nonpointer isa if (word & magic_mask) == magic_value, and its
 * class is word & class_mask. There are no indexed isas, so those four variables are 0.
 */
extern const uintptr_t objc_debug_isa_class_mask;
extern const uintptr_t objc_debug_isa_magic_mask;
extern const uintptr_t objc_debug_isa_magic_value;
extern const uintptr_t objc_debug_indexed_isa_magic_mask;
extern const uintptr_t objc_debug_indexed_isa_magic_value;
extern const uintptr_t objc_debug_indexed_isa_index_mask;
extern const uintptr_t objc_debug_indexed_isa_index_shift;

/* Where the fields of an autorelease pool's page are, and the bits of a slot that hold its object. */
extern const uint32_t objc_debug_autoreleasepoolpage_magic_offset;
extern const uint32_t objc_debug_autoreleasepoolpage_next_offset;
extern const uint32_t objc_debug_autoreleasepoolpage_thread_offset;
extern const uint32_t objc_debug_autoreleasepoolpage_parent_offset;
extern const uint32_t objc_debug_autoreleasepoolpage_child_offset;
extern const uint32_t objc_debug_autoreleasepoolpage_depth_offset;
extern const uint32_t objc_debug_autoreleasepoolpage_hiwat_offset;
extern const uint32_t objc_debug_autoreleasepoolpage_begin_offset;
extern const uintptr_t objc_debug_autoreleasepoolpage_ptr_mask;

/*
 * A pointer is tagged if it has any bit of the mask. Its class is
 * classes[(pointer >> slot_shift) & slot_mask], and its payload is
 * ((pointer ^ obfuscator) << payload_lshift) >> payload_rshift. If it has every bit of ext_mask,
 * the ext variables apply instead. OBJC_DISABLE_TAGGED_POINTERS makes the masks and shifts 0.
 */
extern uintptr_t objc_debug_taggedpointer_obfuscator;
extern uintptr_t objc_debug_taggedpointer_mask;
extern unsigned int objc_debug_taggedpointer_slot_shift;
extern uintptr_t objc_debug_taggedpointer_slot_mask;
extern unsigned int objc_debug_taggedpointer_payload_lshift;
extern unsigned int objc_debug_taggedpointer_payload_rshift;
extern Class objc_debug_taggedpointer_classes[16];
extern uintptr_t objc_debug_taggedpointer_ext_mask;
extern unsigned int objc_debug_taggedpointer_ext_slot_shift;
extern uintptr_t objc_debug_taggedpointer_ext_slot_mask;
extern unsigned int objc_debug_taggedpointer_ext_payload_lshift;
extern unsigned int objc_debug_taggedpointer_ext_payload_rshift;
extern Class objc_debug_taggedpointer_ext_classes[256];

/* The same layout as constants. The obfuscator leaves the slot's bits alone. */
#define _OBJC_TAG_MASK ((uintptr_t)7)
#define _OBJC_TAG_SLOT_MASK ((uintptr_t)15)
#define _OBJC_TAG_PAYLOAD_RSHIFT 4
#define _OBJC_TAG_EXT_MASK ((uintptr_t)15)
#define _OBJC_TAG_EXT_SLOT_SHIFT 4
#define _OBJC_TAG_EXT_SLOT_MASK ((uintptr_t)255)
#define _OBJC_TAG_EXT_PAYLOAD_RSHIFT 12

/** False under OBJC_DISABLE_TAGGED_POINTERS, when no tag may be registered. */
static __inline__ bool _objc_taggedPointersEnabled(void) {
    return objc_debug_taggedpointer_mask != 0;
}

/** True for GNUstep's small objects and clang's short string literals too. */
static __inline__ bool _objc_isTaggedPointer(const void *pointer) {
    return ((uintptr_t)pointer & _OBJC_TAG_MASK) != 0;
}

static __inline__ bool _objc_isTaggedPointerOrNil(const void *pointer) {
    return !pointer || _objc_isTaggedPointer(pointer);
}

/** Packs a payload, dropping the high bits that do not fit. An invalid tag is fatal. */
static __inline__ void *_objc_makeTaggedPointer(objc_tag_index_t tag, uintptr_t payload) {
    uintptr_t plain;
    if (tag == OBJC_TAG_RESERVED_7 || tag > OBJC_TAG_Last52BitPayload) {
        /* For its report: it refuses such a tag. */
        _objc_registerTaggedPointerClass(tag, Nil);
    }
    if (tag <= OBJC_TAG_Last60BitPayload) {
        plain = payload << _OBJC_TAG_PAYLOAD_RSHIFT | (uintptr_t)tag << 1 | 1;
    } else {
        uintptr_t index = (uintptr_t)(tag - OBJC_TAG_First52BitPayload);
        plain = payload << _OBJC_TAG_EXT_PAYLOAD_RSHIFT | index << _OBJC_TAG_EXT_SLOT_SHIFT |
                _OBJC_TAG_EXT_MASK;
    }
    return (void *)(plain ^ objc_debug_taggedpointer_obfuscator);
}

/** The bits of a tagged pointer without their obfuscation. */
static __inline__ uintptr_t _objc_decodeTaggedPointer(const void *pointer) {
    return (uintptr_t)pointer ^ objc_debug_taggedpointer_obfuscator;
}

/**
 * The tag that _objc_makeTaggedPointer() was given. A pointer whose low bit is clear, such as a
 * short string literal, did not come from there, and gives OBJC_TAG_RESERVED_7.
 */
static __inline__ objc_tag_index_t _objc_getTaggedPointerTag(const void *pointer) {
    uintptr_t plain = _objc_decodeTaggedPointer(pointer);
    uintptr_t index = plain >> _OBJC_TAG_EXT_SLOT_SHIFT & _OBJC_TAG_EXT_SLOT_MASK;
    if (!(plain & 1)) return OBJC_TAG_RESERVED_7;
    if ((plain & _OBJC_TAG_SLOT_MASK) == _OBJC_TAG_EXT_MASK) {
        return (objc_tag_index_t)(OBJC_TAG_First52BitPayload + index);
    }
    return (objc_tag_index_t)((plain & _OBJC_TAG_SLOT_MASK) >> 1);
}

static __inline__ int _objc_taggedPointerPayloadShift(const void *pointer) {
    bool is_extended = ((uintptr_t)pointer & _OBJC_TAG_SLOT_MASK) == _OBJC_TAG_EXT_MASK;
    return is_extended ? _OBJC_TAG_EXT_PAYLOAD_RSHIFT : _OBJC_TAG_PAYLOAD_RSHIFT;
}

/** The payload that _objc_makeTaggedPointer() kept. */
static __inline__ uintptr_t _objc_getTaggedPointerValue(const void *pointer) {
    return _objc_decodeTaggedPointer(pointer) >> _objc_taggedPointerPayloadShift(pointer);
}

/** The same, with its sign extended. */
static __inline__ intptr_t _objc_getTaggedPointerSignedValue(const void *pointer) {
    return (intptr_t)_objc_decodeTaggedPointer(pointer) >> _objc_taggedPointerPayloadShift(pointer);
}

OBJC_END_DECLS

#endif
