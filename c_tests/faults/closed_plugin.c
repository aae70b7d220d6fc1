// A host closes a plug-in that has libobjc.a inside it. The kernel, the fork handlers and the exit
// hook of a thread all still point into it.
// uses: nothing
// plugin: parts/with_runtime.c
// skip: static (the host links no runtime, so the two are alike)
// skip: checked (it cannot replace a runtime that is linked in)
#include "racing.h"
#include <dlfcn.h>

static void ignore(int signal) { (void)signal; }
static void do_nothing(void) {}

static void use_and_close(void) {
    void *plugin = dlopen("libwith_runtime.so", RTLD_NOW);
    CHECK_MSG(plugin, "%s", dlerror());
    ((void (*)(void))dlsym(plugin, "use_the_runtime"))();
    CHECK_EQ(dlclose(plugin), 0);
    raise(SIGURG);
}

static void on_the_only_thread(void) {
    use_and_close();
    CHECK_EXITED(run_in_child(do_nothing), 0);
}

static void on_a_thread_that_ends(void) { on_another_thread(use_and_close); }

int main(void) {
    signal(SIGURG, ignore);
    CHECK_EXITED(run_in_child(on_the_only_thread), 0);
    CHECK_EXITED(run_in_child(on_a_thread_that_ends), 0);
}
