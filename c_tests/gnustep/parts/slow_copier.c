// A library that pauses while the dynamic linker is relocating it.
// ldflags: -Wl,-z,now -Wl,-z,relro
#include <unistd.h>

void *NSCopyObject(void *object, size_t extra_bytes, void *zone);

static void *copy(void *object) { return NSCopyObject(object, 0, NULL); }

__attribute__((used)) static void *(*choose_slowly(void))(void *) {
    usleep(300 * 1000);
    return copy;
}

static void *chosen(void *object) __attribute__((ifunc("choose_slowly")));

void *copy_in_plugin(void *object) { return chosen(object); }
