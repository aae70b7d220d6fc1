// The checks while other threads are inside glibc. A copy of the process inherits their locks as they are.
// library: parts/not_in_a_copy.m
// plugin: parts/thread_local_plugin.m parts/unloadable_plugin.m
// checks: own
// skip: qemu (it has its own ideas of vfork and ptrace)
#include "beside_a_walk.h"
#include "parts/gallery.h"
#include <arcrt.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/wait.h>

void forbid_locks_in_copies(void);

static Cue is_ready;

static id make_box(void) {
    static Class class;
    if (!class) class = arcrt_class_create("Box", 16, NULL);
    return arcrt_new(class);
}

// Makes one finding.
static void search(void) {
    id box = make_box();
    arcrt_expect_dealloc(box);
    CHECK_EQ(arcrt_check_deallocs(), 1);
    objc_release(box);
}

static char gates[2][PATH_MAX];

static void spawn_through_gates(void) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < 2; i++) posix_spawn_file_actions_addopen(&actions, 1, gates[i], O_WRONLY, 0);
    pid_t child;
    CHECK_EQ(posix_spawnp(&child, "true", &actions, NULL, (char *[]){"true", NULL}, environ), 0);
    posix_spawn_file_actions_destroy(&actions);
    CHECK_EQ(waitpid(child, NULL, 0), child);
}

// From 2.41 on, glibc holds the lock on SIGABRT's action throughout posix_spawn.
static void beside_a_spawn(void) {
    objc_release(make_box());
    for (int i = 0; i < 2; i++) {
        sprintf(gates[i], "%s.%d.%d", test_path("gate"), getpid(), i);
        CHECK(mkfifo(gates[i], 0600) == 0);
    }
    pthread_t spawner = start_thread(spawn_through_gates);
    CHECK(open(gates[0], O_RDONLY) >= 0);
    search();
    CHECK(open(gates[1], O_RDONLY) >= 0);
    join(spawner);
    for (int i = 0; i < 2; i++) unlink(gates[i]);
}

static void on_a_new_thread(void) { on_another_thread(search); }

// A thread's table of thread-local storage has room for 14 more libraries, and then grows by malloc.
static void after_many_libraries(void) {
    objc_release(make_box());
    int plugin = open(test_path("libthread_local_plugin.so"), O_RDONLY);
    for (int i = 0; i < 20; i++) {
        int copy = memfd_create("plugin", 0);
        CHECK(sendfile(copy, plugin, &(off_t){0}, 1 << 30) > 0);
        char path[32];
        sprintf(path, "/proc/self/fd/%d", copy);
        CHECK_MSG(dlopen(path, RTLD_NOW), "%s", dlerror());
    }
    search();
}

// A child that is forked at such a time never gets the lock either.
static void beside_a_walk(void) {
    id box = make_box();
    start_walk();
    objc_release(box);
    objc_release(box);
    on_another_thread(search);
}

static void fail_to_open(void) {
    const char *path = test_path("libunloadable_plugin.so");
    CHECK(!dlopen(path, RTLD_NOW) && strstr(dlerror(), "defined_nowhere"));
    for (give(&is_ready);;) dlopen(path, RTLD_NOW);
}

#define TEN_TIMES(code) code code code code code code code code code code

// The checks ask which image each new place in the code belongs to.
static void in_a_child_that_unloads(void) {
    id box = make_box();
    if (fork()) {
        int status;
        _exit(wait(&status) < 0 || status != 0);
    }
    start_thread(fail_to_open);
    await(&is_ready);
    TEN_TIMES(TEN_TIMES(TEN_TIMES(objc_retain(box); objc_release(box);)))
    _exit(0);
}

static void wait_in_vfork(void) {
    if (!vfork()) prctl(PR_SET_PDEATHSIG, SIGKILL), give(&is_ready), pause(), _exit(0);
}

// That thread cannot be stopped, so the search goes on when its tracer's time is up.
static void beside_a_vfork(void) {
    static id volatile kept;
    arcrt_expect_dealloc(kept = make_box());
    start_thread(wait_in_vfork);
    await(&is_ready);
}

int main(int argc, char **argv) {
    forbid_locks_in_copies();
    PLAY_IF_NAMED(beside_a_spawn);
    PLAY_IF_NAMED(on_a_new_thread);
    PLAY_IF_NAMED(after_many_libraries);
    PLAY_IF_NAMED(beside_a_walk);
    PLAY_IF_NAMED(in_a_child_that_unloads);
    PLAY_IF_NAMED(beside_a_vfork);

    CHECK_FINDS(beside_a_spawn, "class Box", "search locks_of_glibc.c:");
    CHECK_FINDS(on_a_new_thread, "class Box", "search locks_of_glibc.c:");
    CHECK_FINDS(after_many_libraries, "class Box", "search locks_of_glibc.c:");
    CHECK_IN_ORDER(reports_of("beside_a_walk", 2), "beside_a_walk locks_of_glibc.c:", "search locks_of_glibc.c:");
    CHECK_SILENT(in_a_child_that_unloads);
    CHECK_FINDS(beside_a_vfork, "class Box", "beside_a_vfork locks_of_glibc.c:");
}
