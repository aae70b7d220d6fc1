/* The recursive locks behind @synchronized. */
#ifndef ARCRT_OBJC_OBJC_SYNC_H
#define ARCRT_OBJC_OBJC_SYNC_H

#include "objc.h"

OBJC_BEGIN_DECLS

enum { OBJC_SYNC_SUCCESS = 0, OBJC_SYNC_NOT_OWNING_THREAD_ERROR = -1 };

/* `make headers` generates this part from src/ffi/sync. */

/* End of the generated part. */

OBJC_END_DECLS

#endif
