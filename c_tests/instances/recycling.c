// A thread keeps the memory of some dead objects for its next ones, and gives it back in the end.
// skip: asan tsan valgrind checked (nothing is recycled under them)
#include "heap.h"
#include "probe.h"
#include "racing.h"

enum { FEW = 3000, MANY = 100000, KEPT_KIB = FEW * 32 / 1024 };

static Class bare;
static id objects[MANY];

static void make_and_dispose(int count) {
    for (int i = 0; i < count; i++) objects[i] = class_createInstance(bare, 0);
    for (int i = 0; i < count; i++) object_dispose(objects[i]);
}

static long kib_kept_of(int count) {
    long before = heap_in_use();
    make_and_dispose(count);
    return (heap_in_use() - before) / 1024;
}

static void keep_a_few(void) {
    CHECK(kib_kept_of(FEW) >= KEPT_KIB - 1);
    CHECK_MSG(kib_kept_of(FEW) == 0, "the same memory should have served again");
}

static void keep_none_of_a_flood(void) {
    make_and_dispose(FEW);
    CHECK(kib_kept_of(MANY) <= -(KEPT_KIB - 2));
    keep_a_few();
}

// Each size gets what a smaller, a larger and an equal one left dirty.
static void every_size_comes_zeroed_and_large_enough(void) {
    for (size_t step = 0; step < 3 * 200; step++) {
        size_t extra = step < 400 ? step % 200 : 599 - step, size = sizeof(Class) + extra;
        id object = class_createInstance(bare, extra);
        CHECK(malloc_usable_size(object) >= size);
        unsigned char *bytes = object_getIndexedIvars(object);
        for (size_t i = 0; i < extra; i++) CHECK_MSG(!bytes[i], "byte %zu of %zu is dirty", i, extra);
        memset(bytes, 0xa5, malloc_usable_size(object) - sizeof(Class));
        object_dispose(object);
    }
}

static void memory_passes_to_and_from_malloc(void) {
    make_and_dispose(FEW);
    for (int i = 0; i < FEW; i++) free(objc_destructInstance(class_createInstance(bare, 0)));
    // It is filed by its real size, and not by its class's.
    void *memory = calloc(1, 100);
    object_dispose(objc_constructInstance(bare, memory));
    id small = class_createInstance(bare, 0), large = class_createInstance(bare, 92);
    CHECK(small != memory && large == memory);
}

static void dispose_late(void *unused UNUSED) { make_and_dispose(FEW); }

static void end_with_some_kept(void) {
    make_and_dispose(FEW);
    // A key made now has its destructor run after the runtime's.
    static pthread_key_t key;
    if (!key) CHECK(!pthread_key_create(&key, dispose_late));
    pthread_setspecific(key, &key);
}

static void threads_give_it_back(void) {
    on_another_thread(end_with_some_kept);
    long before = heap_in_use();
    for (int i = 0; i < 20; i++) on_another_thread(end_with_some_kept);
    CHECK_HEAP_GROWTH(before, 16);
}

static void dispose_twice(void) {
    make_and_dispose(2);
    object_dispose(objects[1]);
}

static void overwrite_the_dead(void) {
    make_and_dispose(2);
    *(uintptr_t *)objects[1] -= 1;
    make_and_dispose(1);
}

static void message_the_dead(void) {
    make_and_dispose(2);
    SEND(id, objects[1], "self");
}

int main(int count, char **arguments) {
    bare = objc_allocateClassPair(Nil, "Bare", 0);
    ADD_METHOD(bare, "self", return_self);
    objc_registerClassPair(bare);
    SEND(id, class_createInstance(bare, 0), "self");
    if (count > 1) {
        CHECK_EQ(kib_kept_of(FEW) > KEPT_KIB / 2, !strcmp(arguments[1], "on"));
        return 0;
    }
    on_another_thread(keep_a_few);
    on_another_thread(keep_none_of_a_flood);
    every_size_comes_zeroed_and_large_enough();
    memory_passes_to_and_from_malloc();
    threads_give_it_back();
    CHECK_FATAL(dispose_twice, "freed a second time", "ARCRT_CHECK=zombies");
    CHECK_FATAL(overwrite_the_dead, "after its death", "ARCRT_CHECK=zombies");
    CHECK(run_in_child(message_the_dead).signal);

    CHECK_EXITED(run_self("on", "MALLOC_ARENA_MAX=2", "ARCRT_DISABLE_RECYCLING=no", NULL), 0);
    const char *const reasons[] = {"ARCRT_DISABLE_RECYCLING=YES", "MALLOC_PERTURB_=7",
                                   "MALLOC_CHECK_=3", "GLIBC_TUNABLES=glibc.malloc.tcache_count=0"};
    for (size_t i = 0; i < sizeof reasons / sizeof *reasons; i++)
        CHECK_EXITED(run_self("off", reasons[i], NULL), 0);
}
