/* The runtime's types, and the most basic calls on objects and selectors. */
#ifndef ARCRT_OBJC_OBJC_H
#define ARCRT_OBJC_OBJC_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>
#include "Availability.h"

/* arcrt has the binary interface of GNUstep's runtime. Sources test for that with this macro. */
#ifndef __GNUSTEP_RUNTIME__
#define __GNUSTEP_RUNTIME__
#endif

OBJC_BEGIN_DECLS

typedef struct objc_class *Class;

struct objc_object {
    /** Holds the reference count and flags as well as the class. Call object_getClass(). */
    Class isa __attribute__((__deprecated__("use object_getClass() or object_setClass()")));
};

/** An object, a tagged pointer or nil. */
typedef struct objc_object *id;

/** A method's name. Equal selectors can have different addresses, so use sel_isEqual(). */
#if defined(__OBJC__) && !defined(__clang__)
typedef const struct objc_selector *SEL; /* As gcc has it built in. */
#else
typedef struct objc_selector *SEL;
#endif

/** A method's code. Cast it to the method's real type before calling it. */
typedef id (*IMP)(id, SEL, ...);

typedef struct objc_method *Method;
typedef struct objc_ivar *Ivar;
typedef struct objc_property *objc_property_t;

#ifdef __OBJC__
@class Protocol;
#else
typedef struct objc_protocol Protocol;
#endif

/** The target of a message to super. */
struct objc_super {
    OBJC_UNRETAINED id receiver;
    /** The first class to search. */
    Class super_class;
};

#ifdef STRICT_APPLE_COMPATIBILITY
typedef signed char BOOL;
#else
typedef unsigned char BOOL;
#endif

#ifndef YES
#if __has_feature(objc_bool)
#define YES __objc_yes
#define NO __objc_no
#else
#define YES ((BOOL)1)
#define NO ((BOOL)0)
#endif
#endif

#ifndef nil
#if defined(__cplusplus) && __cplusplus >= 201103L
#define nil nullptr
#else
#define nil NULL
#endif
#endif

#ifndef Nil
#define Nil nil
#endif

/* `make headers` generates this part from src/ffi/objc. */

/**
 * The selector's name, which lasts as long as the process. For NULL it is "<null selector>".
 */
const char *sel_getName(SEL selector);

/**
 * The untyped selector with this name, which is copied if it is new. NULL gives NULL.
 */
SEL sel_registerName(const char *name);

/**
 * The same as sel_registerName().
 */
SEL sel_getUid(const char *name);

/**
 * Whether two selectors have the same name and, if both have types, the same types.
 */
BOOL sel_isEqual(SEL a, SEL b);

/**
 * The name of the object's class, or "nil".
 */
const char *object_getClassName(id object);

/**
 * Whether the pointer is a selector. It may be any value, and the search takes linear time.
 */
BOOL sel_isMapped(SEL selector);

/* End of the generated part. */

OBJC_END_DECLS

/* Sources written for libobjc2 expect this header to declare the whole runtime. */
#include "runtime.h"

#endif
