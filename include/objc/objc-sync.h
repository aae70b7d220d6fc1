/* The recursive locks behind @synchronized. */
#ifndef ARCRT_OBJC_OBJC_SYNC_H
#define ARCRT_OBJC_OBJC_SYNC_H

#include "objc.h"

OBJC_BEGIN_DECLS

enum { OBJC_SYNC_SUCCESS = 0, OBJC_SYNC_NOT_OWNING_THREAD_ERROR = -1 };

/* `make headers` generates this part from src/ffi/sync. */

/**
 * Takes the recursive lock that belongs to the value's address. Nil locks nothing.
 */
int objc_sync_enter(id value);

/**
 * Like objc_sync_enter(), but gives NO instead of waiting.
 */
BOOL objc_sync_try_enter(id value);

/**
 * Undoes one objc_sync_enter(). Gives OBJC_SYNC_NOT_OWNING_THREAD_ERROR if this thread made none.
 */
int objc_sync_exit(id value);

/* End of the generated part. */

OBJC_END_DECLS

#endif
