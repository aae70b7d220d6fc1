// A category goes to its own copy of a class also where a plug-in has brought the runtime in.
// uses: nothing
// plugin: ../support/tracked.m parts/own_copy_1.m parts/copy_extender.m
// stderr: class Knob is implemented in both
// leaks: Knob (the plug-ins never release the instances that they ask)
// skip: static (the plug-ins share one runtime)
#include "test.h"
#include <dlfcn.h>

static int ask(const char *library, const char *function) {
    void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    CHECK_MSG(handle, "%s", dlerror());
    return ((int (*)(void))dlsym(handle, function))();
}

int main(void) {
    CHECK_MSG(dlopen("libtracked.so", RTLD_NOW | RTLD_GLOBAL), "%s", dlerror());
    CHECK_EQ(ask("libown_copy_1.so", "ask_own_copy"), 1);
    CHECK_EQ(ask("libcopy_extender.so", "ask_extended_copy"), 3);
}
