/* Copying blocks to the heap, and releasing them. */
#ifndef ARCRT_BLOCK_H
#define ARCRT_BLOCK_H

#include <stdbool.h>
#include "objc/Availability.h"

OBJC_BEGIN_DECLS

/* `make headers` generates this part from src/ffi/block. */

/* End of the generated part. */

OBJC_END_DECLS

/* Variadic, so that a block literal may have commas in it. ARC code needs neither. */
#define Block_copy(...) ((__typeof__(__VA_ARGS__))_Block_copy((const void *)(__VA_ARGS__)))
#define Block_release(...) _Block_release((const void *)(__VA_ARGS__))

#include "objc/blocks_runtime.h"

#endif
