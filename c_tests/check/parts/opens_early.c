// A library whose constructor runs before the runtime's, and binds a plug-in deeply.
// uses: nothing
#include <dlfcn.h>
#include <stdlib.h>

__attribute__((constructor)) static void open_plugin(void) {
    if (!dlopen("libuses_the_allocator.so", RTLD_NOW | RTLD_DEEPBIND)) abort();
}
