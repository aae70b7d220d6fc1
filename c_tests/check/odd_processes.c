// The checks in processes that are unusual but within their rights.
// plugin: parts/blocks_plugin.m
// checks: own
// skip: qemu (it has its own ideas of stacks, limits and /proc)
#include "parts/gallery.h"
#include <arcrt.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

typedef struct {
    Class isa;
    id next;
} Link;

static id make_link(void) {
    static Class class;
    if (!class) class = arcrt_class_create("Link", sizeof(Link), NULL);
    return arcrt_new(class);
}

OWN_FRAME static void over_release(void) {
    id link = make_link();
    objc_release(link);
    objc_release(link);
    NO_TAIL_CALL;
}

OWN_FRAME static void cycle(void) {
    id link = make_link();
    objc_storeStrong(&((Link *)link)->next, link);
    objc_release(link);
    NO_TAIL_CALL;
}

static pthread_t start_thread(void *(*body)(void *), size_t stack_size) {
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    CHECK_EQ(pthread_attr_setstacksize(&attributes, stack_size), 0);
    CHECK_EQ(pthread_create(&thread, &attributes, body, NULL), 0);
    return thread;
}

static void ignore_group(Class class, const char *site, size_t count, void *unused) {
    (void)class, (void)site, (void)count, (void)unused;
}

static void *misbehave_and_exit(void *unused) {
    cycle();
    arcrt_census(ignore_group, unused);
    over_release();
    exit(0);
}

static void on_the_smallest_stack(void) {
    objc_release(make_link());
    pthread_join(start_thread(misbehave_and_exit, PTHREAD_STACK_MIN), NULL);
}

static void *outlive_main(void *unused) {
    char path[1];
    for (int i = 0; i < 5000 && readlink("/proc/self/exe", path, 1) > 0; i++) usleep(1000);
    over_release();
    return unused;
}

static void after_the_main_thread(void) {
    start_thread(outlive_main, 1 << 20);
    pthread_exit(NULL);
}

static void *open_plugin(void) {
    CHECK(chdir(test_path(".")) == 0);
    void *plugin = dlopen("./libblocks_plugin.so", RTLD_NOW);
    CHECK_MSG(plugin, "%s", dlerror());
    return plugin;
}

static void in_another_directory(void) {
    void (*call_back)(void (*)(void)) = dlsym(open_plugin(), "call_back");
    CHECK(chdir("/") == 0);
    call_back(over_release);
}

static void block_of_a_closed_plugin(void) {
    objc_release(make_link());
    void *plugin = open_plugin();
    void *(*make_block)(void) = dlsym(plugin, "make_block");
    static void *volatile kept;
    kept = make_block();
    CHECK(kept);
    dlclose(plugin);
    CHECK(!dlopen("./libblocks_plugin.so", RTLD_NOW | RTLD_NOLOAD));
}

static void mourn(int signal) { _exit(signal); }

static void *idle(void *unused) {
    for (;;) pause();
    return unused;
}

static void watching_its_children(void) {
    signal(SIGCHLD, mourn);
    start_thread(idle, 1 << 20);
    cycle();
}

// With no limit, glibc says that the main thread's stack begins where the heap ends for now.
static void with_a_grown_heap(void) {
    static volatile id links[20000];
    for (int i = 0; i < 20000; i++) links[i] = make_link();
    CHECK(links[0]);
    cycle();
}

static char gates[2][PATH_MAX];

static void *spawn_through_gates(void *unused) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < 2; i++) posix_spawn_file_actions_addopen(&actions, 1, gates[i], O_WRONLY, 0);
    pid_t child;
    CHECK_EQ(posix_spawnp(&child, "true", &actions, NULL, (char *[]){"true", NULL}, environ), 0);
    posix_spawn_file_actions_destroy(&actions);
    CHECK_EQ(waitpid(child, NULL, 0), child);
    return unused;
}

// From 2.41 on, glibc holds a lock throughout posix_spawn, which a copy of the process inherits.
static void while_another_thread_spawns(void) {
    for (int i = 0; i < 2; i++) {
        sprintf(gates[i], "%s.%d.%d", test_path("gate"), getpid(), i);
        CHECK(mkfifo(gates[i], 0600) == 0);
    }
    id link = make_link();
    arcrt_expect_dealloc(link);
    pthread_t spawner = start_thread(spawn_through_gates, 1 << 20);
    CHECK(open(gates[0], O_RDONLY) >= 0);
    CHECK_EQ(arcrt_check_deallocs(), 1);
    CHECK(open(gates[1], O_RDONLY) >= 0);
    pthread_join(spawner, NULL);
    objc_release(link);
    for (int i = 0; i < 2; i++) unlink(gates[i]);
}

int main(int argc, char **argv) {
    PLAY_IF_NAMED(on_the_smallest_stack);
    PLAY_IF_NAMED(after_the_main_thread);
    PLAY_IF_NAMED(in_another_directory);
    PLAY_IF_NAMED(block_of_a_closed_plugin);
    PLAY_IF_NAMED(watching_its_children);
    PLAY_IF_NAMED(with_a_grown_heap);
    PLAY_IF_NAMED(while_another_thread_spawns);

    CHECK_IN_ORDER(reports_of("on_the_smallest_stack", 2), "over_release odd_processes.c:", "Link.fields -> Link");
    CHECK_FINDS(after_the_main_thread, "over_release odd_processes.c:", "outlive_main odd_processes.c:");
    CHECK_FINDS(in_another_directory, "over_release", "call_back blocks_plugin.m:");
    CHECK_SILENT(block_of_a_closed_plugin);
    CHECK_FINDS(watching_its_children, "Link.fields -> Link");
    CHECK_FINDS(while_another_thread_spawns, "class Link", "while_another_thread_spawns odd_processes.c:");

    struct rlimit stack;
    CHECK(getrlimit(RLIMIT_STACK, &stack) == 0);
    stack.rlim_cur = stack.rlim_max;
    CHECK(setrlimit(RLIMIT_STACK, &stack) == 0);
    CHECK_FINDS(with_a_grown_heap, "Link.fields -> Link");
}
