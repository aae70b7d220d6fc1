// The checks in processes that are unusual but within their rights.
// plugin: parts/blocks_plugin.m parts/successor_plugin.m
// checks: own
// skip: qemu (it has its own ideas of stacks, limits and /proc)
#include "parts/gallery.h"
#include <arcrt.h>
#include <dlfcn.h>
#include <pthread.h>
#include <sys/resource.h>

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

OWN_FRAME static void over_release_anew(void) {
    id link = make_link();
    for (int i = 0; i < 2; i++) objc_release(link);
    NO_TAIL_CALL;
}

// The kernel usually puts the second where the first was.
static void one_plugin_after_another(void) {
    void *plugin = open_plugin();
    ((void (*)(void (*)(void)))dlsym(plugin, "call_back"))(over_release);
    dlclose(plugin);
    plugin = dlopen("./libsuccessor_plugin.so", RTLD_NOW);
    ((void (*)(void (*)(void)))dlsym(plugin, "call_anew"))(over_release_anew);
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

int main(int argc, char **argv) {
    PLAY_IF_NAMED(on_the_smallest_stack);
    PLAY_IF_NAMED(after_the_main_thread);
    PLAY_IF_NAMED(in_another_directory);
    PLAY_IF_NAMED(block_of_a_closed_plugin);
    PLAY_IF_NAMED(one_plugin_after_another);
    PLAY_IF_NAMED(watching_its_children);
    PLAY_IF_NAMED(with_a_grown_heap);

    CHECK_IN_ORDER(reports_of("on_the_smallest_stack", 2), "over_release odd_processes.c:", "Link.fields -> Link");
    CHECK_FINDS(after_the_main_thread, "over_release odd_processes.c:", "outlive_main odd_processes.c:");
    CHECK_FINDS(in_another_directory, "over_release", "call_back blocks_plugin.m:");
    CHECK_SILENT(block_of_a_closed_plugin);
    CHECK_IN_ORDER(reports_of("one_plugin_after_another", 2), "call_back blocks_plugin.m:", "call_anew blocks_plugin.m:");
    CHECK_FINDS(watching_its_children, "Link.fields -> Link");

    struct rlimit stack;
    CHECK(getrlimit(RLIMIT_STACK, &stack) == 0);
    stack.rlim_cur = stack.rlim_max;
    CHECK(setrlimit(RLIMIT_STACK, &stack) == 0);
    CHECK_FINDS(with_a_grown_heap, "Link.fields -> Link");
}
