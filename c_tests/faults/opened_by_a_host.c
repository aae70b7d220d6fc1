// A host with no Objective-C in it, such as Python, opens the runtime with dlopen. Its threads may
// be older than the library, and may outlive its dlclose.
// uses: nothing
// skip: static (this is about the shared library)
// skip: checked (it autoreleases with no pool on purpose)
#include "racing.h"
#include <arcrt.h>
#include <dlfcn.h>
#include <objc/objc-arc.h>
#include <objc/runtime.h>

static void *library;
static atomic_int deaths;
static Cue is_open, has_used_it, is_closed;

// The headers give only the types.
#define CALL(function, ...) ((__typeof__(&function))dlsym(library, #function))(__VA_ARGS__)

static Class cls;

static void count_death(id object __attribute__((unused))) { deaths++; }

static void leave_an_object_in_a_pool(void) {
    id object = CALL(arcrt_new, cls), weak;
    void *pool = CALL(objc_autoreleasePoolPush);
    CALL(objc_initWeak, &weak, object);
    CALL(objc_autorelease, object);
    CALL(objc_autoreleasePoolPop, pool);
    CHECK(!weak);
    CALL(objc_autorelease, CALL(arcrt_new, cls));
}

static void be_the_older_thread(void) {
    await(&is_open);
    leave_an_object_in_a_pool();
    give(&has_used_it);
    await(&is_closed);
}

static void do_nothing(void) {}

int main(void) {
    const char *path = build_path("lib/libobjc.so.4.6");
    pthread_t older = start_thread(be_the_older_thread);
    library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    CHECK_MSG(library, "%s", dlerror());
    cls = CALL(arcrt_class_create, "Guest", sizeof(void *), count_death);
    on_another_thread(leave_an_object_in_a_pool);
    CHECK_EQ(deaths, 2);
    give(&is_open);
    await(&has_used_it);
    CHECK_EQ(deaths, 3);

    CHECK_EQ(dlclose(library), 0);
    give(&is_closed);
    join(older);
    CHECK_EQ(deaths, 4);
    CHECK_EXITED(run_in_child(do_nothing), 0);

    library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    CHECK_PTR_EQ(CALL(objc_getClass, "Guest"), cls);
}
