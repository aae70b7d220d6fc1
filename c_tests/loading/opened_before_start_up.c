// The runtime's constructor runs while another thread is in dlopen of an Objective-C library, which
// needs the runtime in its turn. Neither may wait for the other.
// plugin: parts/slow_plugin.m
// timeout: 10
// skip: asan tsan (they cannot start a thread this early)
#include <dlfcn.h>
#include <link.h>
#include <objc/runtime.h>
#include <pthread.h>
#include <unistd.h>
#include "test.h"

static pthread_t opener;

static void *open_plugin(void *name) {
    void *plugin = dlopen(name, RTLD_NOW);
    CHECK_MSG(plugin, "%s", dlerror());
    return plugin;
}

static int is_named(struct dl_phdr_info *image, size_t size, void *name) {
    return (void)size, strstr(image->dlpi_name, name) != NULL;
}

static void begin_opening(void) {
    static char name[] = "libslow_plugin.so";
    CHECK_EQ(pthread_create(&opener, NULL, open_plugin, name), 0);
    while (!dl_iterate_phdr(is_named, name)) usleep(1000);
}

__attribute__((used, section(".preinit_array"))) static void (*before_all)(void) = begin_opening;

int main(int argc, char **argv) {
    (void)argv;
    void *plugin;
    CHECK_EQ(pthread_join(opener, &plugin), 0);
    SEL (*selector_in_plugin)(void) = dlsym(plugin, "selector_in_plugin");
    CHECK(sel_isEqual(selector_in_plugin(), sel_getUid("inSlowPlugin")));

    // Beside another blocks runtime there is more to do at start-up.
    if (argc > 1 || test_mode_is("aarch64")) return 0;
    Outcome outcome = run_self("again", "LD_PRELOAD=libBlocksRuntime.so.0", NULL);
    CHECK_EXITED(outcome, 0);
}
