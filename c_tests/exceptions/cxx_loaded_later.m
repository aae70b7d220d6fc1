// The C++ library arrives with a plugin, after the first throw, and stays out of the global scope.
// with: ../support/tracked.m
// plugin: parts/cxx_side.mm
// skip: static (the plugin needs the shared library)
// skip: asan (it intercepts __cxa_throw, and looks for the real one only at start-up)
#include <dlfcn.h>

static void (*cxx_throw)(void);
static char (*cxx_catch)(void (*body)(void));
static int (*cxx_live_values)(void), (*cxx_in_flight)(void);

#include "parts/across_languages.h"

#define FIND(name) CHECK((name = (__typeof__(name))dlsym(plugin, #name)))

int main(void) {
    void *pool = objc_autoreleasePoolPush();
    @try {
        throw_object();
    } @catch (id e) {
        void *plugin = dlopen("libcxx_side.so", RTLD_NOW | RTLD_LOCAL);
        CHECK_MSG(plugin, "%s", dlerror());
        FIND(cxx_throw), FIND(cxx_catch), FIND(cxx_live_values), FIND(cxx_in_flight);
    }
    objc_autoreleasePoolPop(pool);
    check_both_directions();
}
