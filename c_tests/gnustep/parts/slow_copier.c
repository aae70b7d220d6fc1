// ldflags: -Wl,-z,now -Wl,-z,relro
#include "slow_relocation.h"

void *NSCopyObject(void *object, size_t extra_bytes, void *zone);

static void *copy(void *object) { return NSCopyObject(object, 0, NULL); }
SLOW_TO_RELOCATE(chosen, copy);

void *copy_in_plugin(void *object) { return chosen(object); }
