/* Asking a block about itself. */
#ifndef ARCRT_OBJC_BLOCKS_RUNTIME_H
#define ARCRT_OBJC_BLOCKS_RUNTIME_H

#include <stdbool.h>
#include "Availability.h"

OBJC_BEGIN_DECLS

/* `make headers` generates this part from src/ffi/blocks_runtime. */

/* End of the generated part. */

OBJC_END_DECLS

#include "../Block.h"

#endif
