/* Classes, methods, instance variables, properties, protocols and associated objects. */
#ifndef ARCRT_OBJC_RUNTIME_H
#define ARCRT_OBJC_RUNTIME_H

#include "objc.h"

OBJC_BEGIN_DECLS

struct objc_method_description {
    SEL name;
    const char *types;
};

/** One attribute of a declared property, such as {"T", "@"} or {"N", ""}. */
typedef struct {
    const char *name;
    const char *value;
} objc_property_attribute_t;

/** How an object holds a value that is associated with it. */
typedef uintptr_t objc_AssociationPolicy;
enum {
    OBJC_ASSOCIATION_ASSIGN = 0,
    OBJC_ASSOCIATION_RETAIN_NONATOMIC = 1,
    OBJC_ASSOCIATION_COPY_NONATOMIC = 3,
    OBJC_ASSOCIATION_RETAIN = 0x301,
    OBJC_ASSOCIATION_COPY = 0x303
};

/* A GNUstep small object has its tag in these bits, and its payload above them. */
#define OBJC_SMALL_OBJECT_MASK 7
#define OBJC_SMALL_OBJECT_SHIFT 3

/* The characters of a type encoding. */
#define _C_VOID 'v'
#define _C_BOOL 'B'
#define _C_CHR 'c'
#define _C_UCHR 'C'
#define _C_SHT 's'
#define _C_USHT 'S'
#define _C_INT 'i'
#define _C_UINT 'I'
#define _C_LNG 'l'
#define _C_ULNG 'L'
#define _C_LNG_LNG 'q'
#define _C_ULNG_LNG 'Q'
#define _C_INT128 't'
#define _C_UINT128 'T'
#define _C_FLT 'f'
#define _C_DBL 'd'
#define _C_LNG_DBL 'D'
#define _C_ID '@'
#define _C_CLASS '#'
#define _C_SEL ':'
#define _C_CHARPTR '*'
#define _C_ATOM '%'
#define _C_UNDEF '?'
#define _C_PTR '^'
#define _C_BFLD 'b'
#define _C_COMPLEX 'j'
#define _C_ATOMIC 'A'
#define _C_VECTOR '!'
#define _C_ARY_B '['
#define _C_ARY_E ']'
#define _C_STRUCT_B '{'
#define _C_STRUCT_E '}'
#define _C_UNION_B '('
#define _C_UNION_E ')'
#define _C_CONST 'r'
#define _C_IN 'n'
#define _C_INOUT 'N'
#define _C_OUT 'o'
#define _C_BYCOPY 'O'
#define _C_BYREF 'R'
#define _C_ONEWAY 'V'

#if !__has_feature(objc_arc)
/* Apple declares these two here. objc-arc.h describes them. */
id objc_loadWeak(id *variable);
id objc_storeWeak(id *variable, id value);
#endif

/* `make headers` generates this part from src/ffi/runtime. */

/**
 * Attaches `value` to `owner` under the address `key`, until the owner dies. Nil removes the key.
 */
void objc_setAssociatedObject(id owner, const void *key, id value, objc_AssociationPolicy policy);

/**
 * The value attached under `key`, or nil. With an atomic policy it is retained and autoreleased.
 */
id objc_getAssociatedObject(id owner, const void *key);

/**
 * Removes every association of `owner`.
 */
void objc_removeAssociatedObjects(id owner);

/**
 * A zeroed instance with a count of 1 and `extra` bytes after its ivars. Nil if there is no memory
 * or a constructor fails, and after a report if the size overflows.
 */
id class_createInstance(Class cls, size_t extra) OBJC_RETURNS_RETAINED;

/**
 * Fills `results` with up to `count` instances, which have raw isas, and returns how many it made.
 */
unsigned int class_createInstances(Class cls, size_t extra, OBJC_UNRETAINED id *results, unsigned int count);

/**
 * Makes an instance in `bytes`, which must be zeroed, and sized and aligned for the class.
 */
id objc_constructInstance(Class cls, void *bytes) OBJC_RETURNS_RETAINED;

/**
 * Runs the object's destructors, releases its associations and clears its weak variables, but
 * frees nothing. Returns the memory.
 */
void *objc_destructInstance(id value);

/**
 * objc_destructInstance(), and then frees the object. It sends no `dealloc`, and returns nil.
 */
id object_dispose(id value);

/**
 * The extra bytes of an instance or class. NULL for nil and for a tagged pointer.
 */
void *object_getIndexedIvars(id value);

/**
 * Changes an object's class, keeping its count, weak references and associations. Returns the old
 * class. With nil, a tagged pointer or Nil nothing changes.
 */
Class object_setClass(id value, Class cls);

/**
 * Makes `cls` the class of the pointers whose low three bits are `tag`, from 1 to 7. NO if the tag
 * is invalid or taken.
 */
BOOL objc_registerSmallObjectClass_np(Class cls, size_t tag);

/* End of the generated part. */

OBJC_END_DECLS

/* Sources written for libobjc2 expect these too. */
#include "encoding.h"
#include "message.h"
#include "slot.h"

#endif
