/* Retain, release, weak references and autorelease pools. */
#ifndef ARCRT_OBJC_OBJC_ARC_H
#define ARCRT_OBJC_OBJC_ARC_H

#include "objc.h"

OBJC_BEGIN_DECLS

/**
 * Assigns to a strong variable: retains the new value, stores it and releases the old one. It is not
 * atomic, so two threads must not store to one variable at once.
 */
void objc_storeStrong(OBJC_STRONG id *variable, id value);

/* `make headers` generates this part from src/ffi/arc. */

/**
 * Adds a reference, and returns its argument. Nil and tagged pointers are left alone.
 */
id objc_retain(id value);

/**
 * Gives up a reference. The last release sends `dealloc`, on this thread.
 */
void objc_release(id value);

/**
 * Whether the value is an object with exactly one reference.
 */
bool objc_isUniquelyReferenced(id value);

/**
 * A root class's `-retain`: it ignores overrides.
 */
id objc_retain_fast_np(id value);

/**
 * A root class's `-release`: it ignores overrides.
 */
void objc_release_fast_np(id value);

/**
 * Like objc_release_fast_np(), but after the last release it returns YES instead of sending
 * `dealloc`.
 */
BOOL objc_release_fast_no_destroy_np(id value);

/**
 * A root class's `-retainCount`: 0 for nil and during `dealloc`, SIZE_MAX for what never dies.
 */
size_t object_getRetainCount_np(id value);

/**
 * `Block_copy`, as ARC calls it.
 */
id objc_retainBlock(id block);

/**
 * Opens an autorelease pool on this thread, and returns its token.
 */
void *objc_autoreleasePoolPush(void);

/**
 * Closes a pool and any inside it, releasing their objects newest first. A token that is stale or
 * another thread's is fatal, except that of a thread's outermost pool.
 */
void objc_autoreleasePoolPop(void *token);

/**
 * Leaves one release of the value to the innermost pool, and returns the value.
 */
id objc_autorelease(id value);

/**
 * Retains and autoreleases.
 */
id objc_retainAutorelease(id value);

/**
 * An older name of objc_retainAutorelease().
 */
id objc_retain_autorelease(id value);

/**
 * How many releases are pending in this thread's pools.
 */
unsigned long objc_arc_autorelease_count_np(void);

/**
 * How many releases of the value are pending in this thread's pools.
 */
unsigned long objc_arc_autorelease_count_for_object_np(id value);

/**
 * Autoreleases a result, unless the caller claims it at once. It must be a tail call for that.
 */
id objc_autoreleaseReturnValue(id value);

/**
 * Retains, then does what objc_autoreleaseReturnValue() does.
 */
id objc_retainAutoreleaseReturnValue(id value);

/**
 * Takes a reference to the result of the call just made: the callee's own if it offered one.
 */
id objc_retainAutoreleasedReturnValue(id value);

/**
 * The same as objc_retainAutoreleasedReturnValue().
 */
id objc_claimAutoreleasedReturnValue(id value);

/**
 * Takes no reference to the result of the call just made, and releases one that it offered.
 */
id objc_unsafeClaimAutoreleasedReturnValue(id value);

/**
 * Makes a weak variable of uninitialised memory. Returns the value, or nil if that is dying. The
 * variable must stay where it is until objc_destroyWeak().
 */
id objc_initWeak(OBJC_WEAK id *variable, id value);

/**
 * The same as objc_initWeak().
 */
id objc_initWeakOrNil(OBJC_WEAK id *variable, id value);

/**
 * Assigns to a weak or zeroed variable. Returns the value, or nil if that is dying.
 */
id objc_storeWeak(OBJC_WEAK id *variable, id value);

/**
 * The same as objc_storeWeak().
 */
id objc_storeWeakOrNil(OBJC_WEAK id *variable, id value);

/**
 * A weak variable's object, retained, or nil once that has had its last release.
 */
id objc_loadWeakRetained(OBJC_WEAK id *variable) OBJC_RETURNS_RETAINED;

/**
 * A weak variable's object, retained and autoreleased, or nil.
 */
id objc_loadWeak(OBJC_WEAK id *variable);

/**
 * Ends a weak variable, so that its memory may be used again.
 */
void objc_destroyWeak(OBJC_WEAK id *variable);

/**
 * Makes a weak variable of the uninitialised `to`, with the object of `from`.
 */
void objc_copyWeak(OBJC_WEAK id *to, OBJC_WEAK id *from);

/**
 * Like objc_copyWeak(), and leaves `from` nil.
 */
void objc_moveWeak(OBJC_WEAK id *to, OBJC_WEAK id *from);

/**
 * Clears the weak variables of a dying object now, rather than when it is disposed of. NO if the
 * object is alive.
 */
BOOL objc_delete_weak_refs(id value);

/* End of the generated part. */

OBJC_END_DECLS

#endif
