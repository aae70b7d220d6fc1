// The harness builds each kind of companion, with that file's own flags.
// library: parts/seven.c
// plugin: parts/eight.c
// variant: bfd -no-pie
// stdout: 7 8
// skip: checked (it gives the checks no object, which fails a strict run)
#include "test.h"
#include <dlfcn.h>

int seven(void);

int main(void) {
    CHECK(!dlsym(RTLD_DEFAULT, "eight"));
    void *plugin = dlopen("libeight.so", RTLD_NOW);
    CHECK_MSG(plugin, "%s", dlerror());
    int (*eight)(void) = (int (*)(void))dlsym(plugin, "eight");
    printf("%d %d\n", seven(), eight());
}
