/* Copying blocks to the heap, and releasing them. */
#ifndef ARCRT_BLOCK_H
#define ARCRT_BLOCK_H

#include <stdbool.h>
#include "objc/Availability.h"

OBJC_BEGIN_DECLS

/* `make headers` generates this part from src/ffi/block. */

/**
 * Returns a block that outlives its scope, for the caller to release: a heap copy of a stack
 * block, and otherwise the block itself. NULL gives NULL.
 */
void *_Block_copy(const void *block);

/**
 * Gives up a reference to a heap block. It does nothing to NULL or to any other block.
 */
void _Block_release(const void *block);

/**
 * For a block's copy helper: stores in `destination` what the copy holds for the capture `value`.
 */
void _Block_object_assign(void *destination, const void *value, int kind);

/**
 * For a block's dispose helper, and the end of a `__block` variable's scope: gives up a capture.
 */
void _Block_object_dispose(const void *value, int kind);

/* End of the generated part. */

OBJC_END_DECLS

/* Variadic, so that a block literal may have commas in it. ARC code needs neither. */
#define Block_copy(...) ((__typeof__(__VA_ARGS__))_Block_copy((const void *)(__VA_ARGS__)))
#define Block_release(...) _Block_release((const void *)(__VA_ARGS__))

#include "objc/blocks_runtime.h"

#endif
