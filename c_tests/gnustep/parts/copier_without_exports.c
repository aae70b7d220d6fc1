// ldflags: -fuse-ld=bfd -Wl,-z,now -Wl,--hash-style=gnu
#include <stddef.h>

void *NSCopyObject(void *object, size_t extra_bytes, void *zone);
void register_copier(void *(*copier)(void *));

static void *copy(void *object) { return NSCopyObject(object, 0, NULL); }

__attribute__((constructor)) static void announce(void) { register_copier(copy); }
