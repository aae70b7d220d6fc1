// A block is seen whichever way the program takes to the allocator.
// checks: own
// plugin: parts/uses_the_allocator.c parts/wraps_free.c parts/opens_early.c parts/indirect_allocator.c
#include "parts/memory.h"
#include <dlfcn.h>

typedef void *Allocate(size_t), *Resize(void *, size_t), Free(void *), FreeSized(void *, size_t);

static void *from(const char *library, int flags, const char *name) {
    void *handle = dlopen(library, flags);
    CHECK_MSG(handle, "%s", dlerror());
    return dlsym(handle, name);
}

static void *from_deep_plugin(const char *name) { return from("libuses_the_allocator.so", RTLD_LAZY | RTLD_DEEPBIND, name); }

static void check_filled(const char *block, size_t from, size_t to, char byte) {
    for (size_t i = from; i < to; i++) CHECK_EQ(block[i], byte);
}

// The allocator could grow it in place, and the next move must take all of it.
static void grow_by(Resize *resize) {
    for (size_t size = 4200; size < 100000; size *= 2) {
        char *block = resize(memset(malloc(size), 1, size), size + 800);
        check_filled(block, 0, size, 1);
        block = realloc(memset(block, 2, size + 800), 4 * size);
        check_filled(block, 0, size + 800, 2);
        free(block);
    }
}

static void share_with(Allocate *allocate, Resize *resize, Free *release) {
    release(malloc(20000));
    void *first = allocate(8000), *second = allocate(8000);
    free(second);
    free(first);
    grow_by(resize);
    static id *volatile kept;
    (kept = allocate(sizeof(id)))[0] = arcrt_new(box_class());
    CHECK(kept[0]);
}

static void shared_with_a_deep_plugin(void) {
    share_with(from_deep_plugin("plugin_malloc"), from_deep_plugin("plugin_realloc"), from_deep_plugin("plugin_free"));
}

// As Python's ctypes calls them.
static void shared_with_the_c_library(void) {
    const char *libc = "libc.so.6";
    share_with(from(libc, RTLD_NOW, "malloc"), from(libc, RTLD_NOW, "realloc"), from(libc, RTLD_NOW, "free"));
}

static void freed_by_a_deep_plugin(void) {
    grow_by(from_deep_plugin("plugin_realloc"));
    for (int i = 0; i < 20; i++) ((Free *)from_deep_plugin("plugin_free"))(malloc(3000 + 100 * i));
}

static void hand_to_a_plugin_and_close_it(int binding) {
    void *plugin = dlopen("libuses_the_allocator.so", RTLD_NOW | binding);
    CHECK_MSG(plugin, "%s", dlerror());
    Free *release = dlsym(plugin, "plugin_free");
    void *blocks[20];
    for (int i = 0; i < 20; i++) blocks[i] = malloc(3000);
    for (int i = 0; i < 20; i++) release(blocks[i]), blocks[i] = NULL;
    dlclose(plugin);
}

static void freed_by_a_closed_plugin(void) { hand_to_a_plugin_and_close_it(RTLD_DEEPBIND); }

static void lost_beside_a_plugin(void) {
    hand_to_a_plugin_and_close_it(0);
    for (volatile int i = 0; i < 3; i++) hidden(malloc(70));
}

static void looked_up(void) { free(((Allocate *)from("libindirect_allocator.so", RTLD_NOW, "malloc"))(10)); }

static void lost_by_a_deep_plugin(void) {
    Allocate *allocate = from_deep_plugin("plugin_malloc");
    for (volatile int i = 0; i < 3; i++) hidden(allocate(70));
}

static void kept_by_a_deep_plugin(void) { ((void (*)(void))from_deep_plugin("plugin_keep"))(); }

static void freed_twice_by_a_deep_plugin(void) {
    void *block = malloc(8);
    ((Free *)from_deep_plugin("plugin_free"))(block);
    free(block);
}

// As libraries do that use jemalloc's faster call if it is there.
void sdallocx(void *block, size_t size, int flags) __attribute__((weak));

static void free_sized_here(void *block, size_t size) { sdallocx ? sdallocx(block, size, 0) : free(block); }

static void free_with_sizes(FreeSized *release) {
    static char *blocks[3000];
    for (size_t size = 1; size <= 64; size *= 2) {
        for (int i = 0; i < 3000; i++) blocks[i] = memset(malloc(size), i, size);
        for (int i = 0; i < 3000; i++) {
            CHECK_EQ(blocks[i][size - 1], (char)i);
            release(blocks[i], size);
        }
    }
}

static void freed_with_its_size(void) {
    free_with_sizes(free_sized_here);
    free_with_sizes(from("libuses_the_allocator.so", RTLD_LAZY, "plugin_free_sized"));
    void *(*mallocx)(size_t, int) = dlsym(RTLD_DEFAULT, "mallocx");
    if (mallocx) sdallocx(mallocx(8, 0), 8, 0);
    CHECK_EQ(!!sdallocx, !!dlsym(RTLD_DEFAULT, "mallctl"));
}

OWN_FRAME static void freed_twice_with_its_size(void) {
    char *block = GUILTY(malloc(8));
    GUILTY(sdallocx(hidden(block), 8, 0));
    GUILTY(free(block));
    NO_TAIL_CALL;
}

static void freed_twice_by_a_later_library(void) {
    char *block = malloc(8);
    ((FreeSized *)from("libuses_the_allocator.so", RTLD_LAZY, "plugin_free_sized"))(block, 8);
    free(block);
}

static void *(*rallocx)(void *, size_t, int);
static void *resize_by_rallocx(void *block, size_t size) { return rallocx(block, size, 0); }

static void resized_by_jemalloc(void) {
    enum { ALIGN_256 = 8, ZERO = 0x40 };
    rallocx = dlsym(RTLD_DEFAULT, "rallocx");
    grow_by(resize_by_rallocx);
    char *block = rallocx(memset(malloc(16), 1, 16), 80, ALIGN_256 | ZERO);
    CHECK_EQ((uintptr_t)block % 256, 0);
    check_filled(block, 0, 16, 1);
    check_filled(block, 16, 80, 0);

    size_t (*xallocx)(void *, size_t, size_t, int) = dlsym(RTLD_DEFAULT, "xallocx");
    size_t size = xallocx(block, 90, 0, 0);
    CHECK(size >= 80);
    block = realloc(memset(block, 2, size), 1000);
    check_filled(block, 0, size, 2);
    free(block);

    void *(*mallocx)(size_t, int) = dlsym(RTLD_DEFAULT, "mallocx");
    free(rallocx(mallocx(8, 0), 100, 0));
}

// Its own blocks must get the flags: this one must not wait in the thread's cache.
static void freed_to_an_arena(void) {
    int (*mallctl)(const char *, void *, size_t *, void *, size_t) = dlsym(RTLD_DEFAULT, "mallctl");
    void *(*mallocx)(size_t, int) = dlsym(RTLD_DEFAULT, "mallocx");
    unsigned arena;
    CHECK(!mallctl("arenas.create", &arena, &(size_t){sizeof arena}, NULL, 0));
    int flags = (arena + 1) << 20 | 1 << 8;
    void *block = mallocx(3000, flags);
    sdallocx(block, 3000, flags);
    CHECK(mallocx(3000, 0) != block);
}

static void resized_by_another_name(void) {
    void *mimalloc = dlsym(RTLD_DEFAULT, "mi_realloc");
    Resize *resize = mimalloc ?: dlsym(RTLD_DEFAULT, "__libc_realloc");
    grow_by(resize);
    free(resize(resize(NULL, 10), 5000));
    void *empty = resize(malloc(10), 0);
    CHECK_EQ(!!empty, !!mimalloc);
    free(empty);
}

static const char *reports(const char *scenario, const char *variable, int count) {
    return counted_reports(run_self(scenario, "ARCRT_CHECK=all", variable, NULL), scenario, count);
}

static const char *preloading(const char *library) {
    static char variable[4096];
    snprintf(variable, sizeof variable, "LD_PRELOAD=%s", test_path(library));
    return variable;
}

int main(int argc, char **argv) {
    box_class();
    PLAY_IF_NAMED(shared_with_a_deep_plugin);
    PLAY_IF_NAMED(shared_with_the_c_library);
    PLAY_IF_NAMED(freed_by_a_deep_plugin);
    PLAY_IF_NAMED(freed_by_a_closed_plugin);
    PLAY_IF_NAMED(lost_beside_a_plugin);
    PLAY_IF_NAMED(looked_up);
    PLAY_IF_NAMED(freed_to_an_arena);
    PLAY_IF_NAMED(lost_by_a_deep_plugin);
    PLAY_IF_NAMED(kept_by_a_deep_plugin);
    PLAY_IF_NAMED(freed_twice_by_a_deep_plugin);
    PLAY_IF_NAMED(freed_with_its_size);
    PLAY_IF_NAMED(freed_twice_with_its_size);
    PLAY_IF_NAMED(freed_twice_by_a_later_library);
    PLAY_IF_NAMED(resized_by_jemalloc);
    PLAY_IF_NAMED(resized_by_another_name);

    check_silent("shared_with_a_deep_plugin", NULL);
    check_silent("kept_by_a_deep_plugin", "ARCRT_CHECK_SHOW_HELD_BACK=YES");
    check_silent("shared_with_the_c_library", NULL);
    check_silent("freed_by_a_deep_plugin", NULL);
    check_silent("freed_by_a_closed_plugin", NULL);
    CHECK_WARNING(lost_beside_a_plugin, "210 bytes in 3 blocks.");
    CHECK_CONTAINS(leaks_of("lost_by_a_deep_plugin", 0, 1), "210 bytes in 3 blocks.");
    CHECK_CONTAINS(reports("freed_twice_by_a_deep_plugin", NULL, 1), "already freed");
    check_silent("freed_with_its_size", NULL);
    check_silent("resized_by_another_name", NULL);
    CHECK_EXITED(run_self("resized_by_another_name", "ARCRT_CHECK=all", "ARCRT_CHECK_GUARD=YES", NULL), 0);

    // The other allocators are not cross-built, and a preloaded library would go to qemu itself.
    if (test_mode_is("qemu")) return 0;
    const char *jemalloc = "LD_PRELOAD=libjemalloc.so", *mimalloc = "LD_PRELOAD=libmimalloc.so";
    check_silent("freed_with_its_size", jemalloc);
    check_silent("freed_with_its_size", mimalloc);
    CHECK_CONTAINS(only_report("freed_twice_with_its_size", jemalloc, 0), "already freed");
    CHECK_CONTAINS(reports("freed_twice_by_a_later_library", jemalloc, 1), "already freed");
    check_silent("resized_by_jemalloc", jemalloc);
    check_silent("freed_to_an_arena", jemalloc);
    check_silent("resized_by_another_name", mimalloc);

    check_silent("freed_by_a_deep_plugin", preloading("libopens_early.so"));
    // The dynamic linker prints a complaint of its own.
    CHECK_EXITED(run_self("looked_up", "ARCRT_CHECK=all", preloading("libindirect_allocator.so"), NULL), 0);
    const char *wrapper = preloading("libwraps_free.so");
    check_silent("freed_by_a_deep_plugin", wrapper);
    Outcome wrapped = run_self("freed_with_its_size", "ARCRT_CHECK=all", "ARCRT_CHECK_QUARANTINE=64k", wrapper, NULL);
    counted_reports(wrapped, "freed_with_its_size", 0);
}
