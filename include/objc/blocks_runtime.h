/* Asking a block about itself. */
#ifndef ARCRT_OBJC_BLOCKS_RUNTIME_H
#define ARCRT_OBJC_BLOCKS_RUNTIME_H

#include <stdbool.h>
#include "Availability.h"

OBJC_BEGIN_DECLS

/* `make headers` generates this part from src/ffi/blocks_runtime. */

/**
 * The block's type encoding, or NULL if it has none: the result, `@?`, then the parameters.
 */
const char *_Block_signature(void *block);

/**
 * The same as `_Block_signature`.
 */
const char *block_getType_np(const void *block);

/**
 * Whether `_Block_signature` has an answer for the block.
 */
bool _Block_has_signature(void *block);

/**
 * Whether the block returns its result in memory, at an address that comes before its arguments.
 */
bool _Block_use_stret(void *block);

/**
 * Retains a heap block, unless its last reference has gone. Other blocks need no retaining.
 */
bool _Block_tryRetain(const void *block);

/**
 * Whether the block is a heap block whose last reference has gone.
 */
bool _Block_isDeallocating(const void *block);

/* End of the generated part. */

OBJC_END_DECLS

#include "../Block.h"

#endif
