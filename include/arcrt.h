/* arcrt's own additions to the Objective-C runtime. They need neither clang nor messages. */
#ifndef ARCRT_ARCRT_H
#define ARCRT_ARCRT_H

#include "objc/objc-arc.h"
#include "objc/runtime.h"

OBJC_BEGIN_DECLS

/** One run of an event loop, from arcrt_loop_enter() to arcrt_loop_exit(). */
typedef uint64_t arcrt_loop_t;

/** Gives up what an instance owns. It runs once, at the last release, and must not free the instance. */
typedef void (*arcrt_destructor)(id instance);

/**
 * For a debugger to break on: the checks call it after each new finding, and the frame above it is
 * the faulty one. Its first argument is the report's first line. Do not call it.
 */
void arcrt_on_finding(const char *headline, const void *frame);

/* `make headers` generates this part from src/ffi/arcrt. */

/**
 * Counts the living instances of exactly `cls`, or of every class if it is `Nil`. Heap blocks
 * count too; tagged pointers, constants and objects in the caller's own memory do not.
 *
 * Returns -1 unless the process runs under `arcrt-check`, or with `ARCRT_CHECK=census` or another
 * check that keeps track of objects (any but `pools`).
 */
long arcrt_count_live_objects(Class cls);

/**
 * Calls `visit` for each class and allocation site that has living objects, the most numerous
 * first. A site reads `-[Ledger init] ledger.m:12`, and is valid during the call. The counts are
 * taken beforehand, so `visit` may do anything.
 *
 * Returns `NO`, and visits nothing, when `arcrt_count_live_objects` would return -1.
 *
 * # Safety
 * `visit` must be null, or accept `context`.
 */
BOOL arcrt_census(void (*visit)(Class cls, const char *site, size_t count, void *context),
                  void *context);

/**
 * Defines a class whose instances are a struct of `size` bytes, at most 1 GiB. The struct's first
 * member must be a pointer-sized word, which belongs to the runtime. The destructor may be NULL.
 * Gives Nil, after a report, if the name is missing or taken or the size is wrong.
 */
Class arcrt_class_create(const char *name, size_t size, arcrt_destructor destructor);

/**
 * A zeroed instance with one reference, to give up with objc_release(). Nil if the class is Nil or
 * there is no memory.
 */
id arcrt_new(Class cls) OBJC_RETURNS_RETAINED;

/**
 * Prints what the runtime knows of a value to standard error: its tag and payload, or else where
 * it lives, its isa field by field, its counts and its weak variables; then its associations.
 * Under the checks it adds what holds the object, where it was allocated, and its ledger.
 * It sends no message and changes no count. From gdb: `call (void)arcrt_describe(object)`.
 */
void arcrt_describe(id object);

/**
 * Call when an event loop starts to run on this thread. Pushes a pool for its first turn, and
 * returns a handle, never 0, for the other calls. Loops may nest.
 */
arcrt_loop_t arcrt_loop_enter(void);

/**
 * Call before the loop sleeps. Releases what this turn autoreleased, and pushes a pool for the
 * next. Fatal unless `handle` is this thread's innermost loop.
 */
void arcrt_loop_turn(arcrt_loop_t handle);

/**
 * Call when the loop stops. Releases what its last turn autoreleased. Fatal unless `handle` is
 * this thread's innermost loop.
 */
void arcrt_loop_exit(arcrt_loop_t handle);

/**
 * The innermost loop that this thread has entered and not exited, or 0.
 */
arcrt_loop_t arcrt_loop_current(void);

/**
 * Says that `object` is about to die. If it is still alive at the next `arcrt_check_deallocs`, or
 * else at exit, that is an error, and the report shows what holds it.
 *
 * It does nothing unless the process runs under `arcrt-check`, or with `ARCRT_CHECK=leaks`. Nil,
 * tagged pointers and constants are ignored.
 */
void arcrt_expect_dealloc(id object);

/**
 * Reports each object that was passed to `arcrt_expect_dealloc` and is still alive, and returns how
 * many there are. They are then no longer expected to die.
 *
 * Returns -1 when `arcrt_expect_dealloc` does nothing.
 */
long arcrt_check_deallocs(void);

/**
 * Writes the living objects, and the pointers between them, to a file for `arcrt-heap`. Other
 * threads go on meanwhile. From gdb: `call (char)arcrt_write_snapshot("now.heapsnapshot")`.
 *
 * Returns `NO`, after a report, if the file cannot be written, or unless the process runs under
 * `arcrt-check` or with `ARCRT_CHECK=heap`. A file that had the name is then left as it was.
 *
 * # Safety
 * `path` must be null or a C string.
 */
BOOL arcrt_write_snapshot(const char *path);

/* End of the generated part. */

OBJC_END_DECLS

#endif
