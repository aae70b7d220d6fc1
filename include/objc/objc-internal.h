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

/** Gives what +alloc returns for a class whose instance could not be made. */
typedef id (*objc_bad_alloc_handler)(Class cls);

/** Copies one C++ object to another. */
typedef void (*objc_copy_helper)(void *to, const void *from);

/* Empty functions to break on. The runtime calls each after the report that names it. */
void objc_weak_error(void);
void objc_autoreleaseNoPool(id object);
void objc_autoreleasePoolInvalid(const void *token);
void objc_sync_nil(void);

/* `make headers` generates this part from src/ffi/internal. */

/**
 * The object ivar at `offset`, retained and autoreleased if `atomic`. Offset 0 gives the class.
 */
id objc_getProperty(id owner, SEL selector, ptrdiff_t offset, BOOL atomic);

/**
 * Sets the object ivar at `offset`. `copy` is 0 to retain, 2 for a mutable copy, and anything else
 * for a copy. Offset 0 sets the class.
 */
void objc_setProperty(id owner,
                      SEL _selector,
                      ptrdiff_t offset,
                      id value,
                      BOOL atomic,
                      signed char copy);

/**
 * The setter of an atomic, strong property.
 */
void objc_setProperty_atomic(id owner, SEL _selector, id value, ptrdiff_t offset);

/**
 * The setter of a nonatomic, strong property.
 */
void objc_setProperty_nonatomic(id owner, SEL _selector, id value, ptrdiff_t offset);

/**
 * The setter of an atomic, copying property.
 */
void objc_setProperty_atomic_copy(id owner, SEL _selector, id value, ptrdiff_t offset);

/**
 * The setter of a nonatomic, copying property.
 */
void objc_setProperty_nonatomic_copy(id owner, SEL _selector, id value, ptrdiff_t offset);

/**
 * Copies a struct, and if `atomic` excludes other atomic copies of either address.
 */
void objc_copyStruct(void *to, const void *from, ptrdiff_t size, BOOL atomic, BOOL _strong);

/**
 * The getter of a struct property, whose ivar is `from`.
 */
void objc_getPropertyStruct(void *to, const void *from, ptrdiff_t size, BOOL atomic, BOOL _strong);

/**
 * The setter of a struct property, whose ivar is `to`.
 */
void objc_setPropertyStruct(void *to, const void *from, ptrdiff_t size, BOOL atomic, BOOL _strong);

/**
 * Runs `helper` while excluding other atomic copies of either address.
 */
void objc_copyCppObjectAtomic(void *to, const void *from, objc_copy_helper helper);

/**
 * The getter of an atomic C++ property, whose ivar is `from`.
 */
void objc_getCppObjectAtomic(void *to, const void *from, objc_copy_helper helper);

/**
 * The setter of an atomic C++ property, whose ivar is `to`.
 */
void objc_setCppObjectAtomic(void *to, const void *from, objc_copy_helper helper);

/**
 * For a Foundation: ends the process with `message`, as a fatal report of the runtime's own does.
 */
void arcrt_fatal(const char *message) __attribute__((noreturn));

/**
 * Lists this thread's pool pages, boundaries and objects on standard error.
 */
void _objc_autoreleasePoolPrint(void);

/**
 * The same as objc_autoreleasePoolPush().
 */
void *_objc_autoreleasePoolPush(void);

/**
 * The same as objc_autoreleasePoolPop().
 */
void _objc_autoreleasePoolPop(void *token);

/**
 * Takes every lock of the runtime. fork() does this itself; call it only around a raw clone.
 */
void _objc_atfork_prepare(void);

/**
 * Undoes _objc_atfork_prepare() in the parent.
 */
void _objc_atfork_parent(void);

/**
 * Undoes _objc_atfork_prepare() in the child.
 */
void _objc_atfork_child(void);

/**
 * An ivar's ownership, as the compiler recorded it: 0 unknown, 1 strong, 2 weak, 3 unretained.
 */
unsigned int _class_getIvarMemoryManagement(Class _cls, Ivar ivar);

/**
 * A root class's `-retain`. Like the other `_objc_root` calls, it ignores overrides.
 */
id _objc_rootRetain(id value);

/**
 * A root class's `-release`.
 */
void _objc_rootRelease(id value);

/**
 * Releases, but after the last release returns true instead of sending `dealloc`.
 */
bool _objc_rootReleaseWasZero(id value);

/**
 * A root class's `-autorelease`. As a tail call it takes part in the return-value handshake.
 */
id _objc_rootAutorelease(id value);

/**
 * Retains unless the object is deallocating. It may race with the last release only if the object
 * has had a weak reference.
 */
bool _objc_rootTryRetain(id value);

/**
 * Whether the object has had its last release.
 */
bool _objc_rootIsDeallocating(id value);

/**
 * A root class's `-retainCount`. For a tagged pointer it is the pointer's own bits.
 */
size_t _objc_rootRetainCount(id value);

/**
 * A root class's `-dealloc`: destructors, associations, weak variables, then the memory.
 */
void _objc_rootDealloc(id value);

/**
 * Always fatal: there is no garbage collector.
 */
void _objc_rootFinalize(id value);

/**
 * A root class's `+alloc`: it sends `+allocWithZone:` if the class overrides allocation.
 */
id _objc_rootAlloc(Class cls) OBJC_RETURNS_RETAINED;

/**
 * A root class's `+allocWithZone:`. The zone is ignored, and failure goes to the bad-alloc handler.
 */
id _objc_rootAllocWithZone(Class cls, void *_zone) OBJC_RETURNS_RETAINED;

/**
 * A root class's `-init`: it returns its argument.
 */
id _objc_rootInit(id value);

/**
 * A root class's `-hash`: the address.
 */
size_t _objc_rootHash(id value);

/**
 * A root class's `-zone`: NULL, since there are no zones.
 */
void *_objc_rootZone(id _value);

/**
 * Sets the function whose result `+alloc` gives when it fails. With none, failure is fatal.
 */
void _objc_setBadAllocHandler(objc_bad_alloc_handler handler);

/**
 * Sets the object's weak variables to nil and drops its side-table entry, as teardown does.
 */
void objc_clear_deallocating(id value);

/**
 * Makes the last release of an instance of this class or a subclass send `_objc_initiateDealloc`.
 * That method must get `dealloc` sent, on any thread.
 */
void _class_setCustomDeallocInitiation(Class cls);

/**
 * Sends `dealloc` to `object`, in a form that a work queue can call.
 */
void _objc_deallocOnMainThreadHelper(void *object);

/**
 * Always YES.
 */
BOOL objc_should_deallocate(id _value);

/**
 * Returns its argument as an object.
 */
id objc_retainedObject(const void *pointer);

/**
 * Returns its argument as an object.
 */
id objc_unretainedObject(const void *pointer);

/**
 * Returns its argument as a plain pointer.
 */
const void *objc_unretainedPointer(id value);

/**
 * `[cls alloc]`, with no message unless the class overrides allocation.
 */
id objc_alloc(Class cls) OBJC_RETURNS_RETAINED;

/**
 * `[cls allocWithZone:NULL]`, with no message unless the class overrides allocation.
 */
id objc_allocWithZone(Class cls) OBJC_RETURNS_RETAINED;

/**
 * `[[cls alloc] init]`. An -init that has +_TrivialAllocInit beside it is not sent.
 */
id objc_alloc_init(Class cls) OBJC_RETURNS_RETAINED;

/**
 * `[cls new]`.
 */
id objc_opt_new(Class cls) OBJC_RETURNS_RETAINED;

/**
 * `[value self]`.
 */
id objc_opt_self(id value);

/**
 * `[value class]`.
 */
Class objc_opt_class(id value);

/**
 * `[value isKindOfClass:cls]`.
 */
BOOL objc_opt_isKindOfClass(id value, Class cls);

/**
 * `[value respondsToSelector:selector]`.
 */
BOOL objc_opt_respondsToSelector(id value, SEL selector);

/**
 * Gives a tag to a class, or frees it if the class is Nil. It is fatal if the tag is invalid or
 * another class has it, and under OBJC_DISABLE_TAGGED_POINTERS.
 */
void _objc_registerTaggedPointerClass(objc_tag_index_t tag, Class cls);

/**
 * The class that has the tag, or Nil if the tag is free or invalid.
 */
Class _objc_getClassForTag(objc_tag_index_t tag);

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
