// The program's own image loads while another thread is halfway through dlopen. The runtime must
// leave that library alone until the dynamic linker has relocated it.
// library: parts/foundation.m
// plugin: parts/slow_copier.c
// ldflags: -Wl,--no-as-needed -lstdc++
//
// With no C++ library linked, the runtime's search for one would happen to wait for that dlopen.
#include "parts/habits.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <unistd.h>

static pthread_t opener;

static void *open_plugin(void *name) {
    void *plugin = dlopen(name, RTLD_NOW);
    CHECK_MSG(plugin, "%s", dlerror());
    return plugin;
}

static int is_named(struct dl_phdr_info *image, size_t size, void *name) {
    return (void)size, strstr(image->dlpi_name, name) != NULL;
}

__attribute__((constructor(101))) static void begin_opening(void) {
    static char name[] = "libslow_copier.so";
    CHECK_EQ(pthread_create(&opener, NULL, open_plugin, name), 0);
    while (!dl_iterate_phdr(is_named, name)) usleep(1000);
}

int main(void) {
    void *plugin;
    CHECK_EQ(pthread_join(opener, &plugin), 0);
    check_copy_starts_afresh((id(*)(id))dlsym(plugin, "copy_in_plugin"));
}
