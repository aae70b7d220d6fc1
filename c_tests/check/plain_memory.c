// Bad frees and writes to freed memory. The findings are the same whichever allocator the program brings.
// checks: own
#include "parts/memory.h"
#include <dlfcn.h>
#include <errno.h>

OWN_FRAME static void freed_twice(void) {
    char *text = GUILTY(hidden(strdup("text")));
    GUILTY(free(text));
    GUILTY(free(text));
    NO_TAIL_CALL;
}

OWN_FRAME static void freed_after_realloc(void) {
    void *first = GUILTY(malloc(8));
    void *second = GUILTY(realloc(hidden(first), 16));
    GUILTY(free(first));
    free(second);
}

OWN_FRAME static void object_freed_twice(void) {
    id box = GUILTY(arcrt_new(box_class()));
    free(box);
    GUILTY(free(box));
    NO_TAIL_CALL;
}

OWN_FRAME static void middle_freed(void) {
    char *block = GUILTY(malloc(200000));
    GUILTY(free(block + 100000));
    free(block);
}

OWN_FRAME static void local_freed(void) {
    _Alignas(16) char local[16] = "";
    GUILTY(free(local));
    NO_TAIL_CALL;
}

OWN_FRAME static void global_freed(void) {
    GUILTY(free("a literal"));
    NO_TAIL_CALL;
}

OWN_FRAME static void write_to_freed(size_t size, size_t offset) {
    volatile char *block = GUILTY(malloc(size));
    GUILTY(free(block));
    block[offset] = 1;
}

OWN_FRAME static void last_byte_written(void) { write_to_freed(21, 20); }
OWN_FRAME static void large_block_written(void) { write_to_freed(1 << 20, 500000); }

OWN_FRAME static void written_and_pushed_out(void) {
    write_to_freed(32, 0);
    for (int i = 0; i < 2000; i++) free(malloc(60000));
    _exit(FOUND);
}

OWN_FRAME static void dead_object_written(void) {
    id box = GUILTY(arcrt_new(box_class()));
    GUILTY(objc_release(box));
    ((volatile long *)box)[2] = 0;
}

OWN_FRAME static void weak_variable_freed(void) {
    id box = arcrt_new(box_class()), *table = GUILTY(hidden(calloc(100000, sizeof(id))));
    objc_initWeak(&table[99999], box);
    GUILTY(free(table));
    objc_release(box);
}

OWN_FRAME static void weak_variable_moved_in(void) {
    id box = arcrt_new(box_class()), local, *slot = malloc(sizeof(id));
    objc_initWeak(&local, box);
    objc_moveWeak(slot, &local);
    GUILTY(free(slot));
    objc_release(box);
}

OWN_FRAME static void store_over_garbage(void) {
    id box = arcrt_new(box_class()), *slots = GUILTY(malloc(4 * sizeof(id)));
    GUILTY(objc_storeStrong(&slots[2], box));
    objc_storeStrong(&slots[2], nil);
    objc_release(box);
    free(slots);
}

OWN_FRAME static void release_of_garbage(void) {
    id *slots = malloc(sizeof(id));
    GUILTY(objc_release(*slots));
    NO_TAIL_CALL;
}

OWN_FRAME static void weak_variables_cleared(void) {
    id box = arcrt_new(box_class()), dying = arcrt_new(box_class()), *table = malloc(4 * sizeof(id));
    for (int i = 0; i < 3; i++) objc_initWeak(&table[i], i < 2 ? box : dying);
    objc_storeWeak(&table[0], nil);
    objc_destroyWeak(&table[1]);
    objc_release(dying);
    table[3] = box;
    free(table);
    objc_release(box);
}

OWN_FRAME static void keeps_its_contracts(void) {
    void *block;
    // After larger alignments mimalloc 3.0 gives out blocks that overlap, without arcrt too.
    size_t largest = dlsym(RTLD_DEFAULT, "mi_malloc") ? 4096 : 1 << 20;
    for (size_t alignment = 8; alignment <= largest; alignment *= 4) {
        CHECK_EQ(posix_memalign(&block, alignment, 3), 0);
        CHECK_EQ((uintptr_t)hidden(block) % alignment, 0);
        memset(block, 1, malloc_usable_size(block));
        free(block);
    }
    CHECK_EQ(posix_memalign(&block, 24, 1), EINVAL);
    volatile size_t huge = SIZE_MAX / 2;
    CHECK(!hidden(calloc(huge, 4)) && errno == ENOMEM);
    CHECK(!malloc(huge));
    // A byte at a time, up to a size at which copying each time would never end.
    unsigned char *grown = NULL;
    for (size_t size = 1; size <= 3000000; size++) (grown = realloc(grown, size))[size - 1] = size % 251;
    CHECK(!hidden(realloc(hidden(grown), huge)));
    grown = realloc(grown, 2000000);
    for (size_t size = 1; size <= 2000000; size++) CHECK_EQ(grown[size - 1], size % 251);
    errno = EDOM;
    free(grown);
    CHECK_EQ(errno, EDOM);
    for (int i = 0; i < 3000; i++) {
        long *zeroed = hidden(calloc(5000, sizeof(long)));
        CHECK(!zeroed[0] && !zeroed[4999]);
        free(zeroed);
    }
    // An allocator's own functions give memory that free takes too.
    void *(*own)(size_t, int) = dlsym(RTLD_DEFAULT, "mallocx") ?: dlsym(RTLD_DEFAULT, "mi_malloc") ?: dlsym(RTLD_DEFAULT, "__libc_malloc");
    free(realloc(own(40, 0), 80));
    free(own(40, 0));
}

OWN_FRAME static void lost_after_reuse(void) {
    static void *volatile kept;
    id *list = malloc(512);
    for (int i = 0; i < 10; i++) list[8 + i] = GUILTY(arcrt_new(box_class()));
    free(list);
    kept = malloc(512);
    CHECK(kept);
}

static void check_on(const char *allocator) {
    const char *twice = "zombies: free of a block that is already freed", *invalid = "that malloc never returned";
    CHECK_IN_ORDER(only_report("freed_twice", allocator, 0), twice, "This free", "Freed", "Allocated");
    CHECK_CONTAINS(only_report("freed_after_realloc", allocator, 0), twice);
    CHECK_CONTAINS(only_report("object_freed_twice", allocator, 0), "disposal of an object of class Box");
    CHECK_CONTAINS(only_report("middle_freed", allocator, 0), invalid, "100000 bytes into a block from malloc (200000 bytes)");
    CHECK_CONTAINS(only_report("local_freed", allocator, 0), invalid, "on the stack");
    CHECK_CONTAINS(only_report("global_freed", allocator, 0), invalid, "in static data");
    CHECK_CONTAINS(only_report("last_byte_written", allocator, 0), "written to after it was freed", "20 bytes into", "--guard");
    CHECK_CONTAINS(only_report("large_block_written", allocator, 0), "500000 bytes into");
    CHECK_CONTAINS(only_report("written_and_pushed_out", allocator, 0), "written to after it was freed");
    CHECK_CONTAINS(only_report("dead_object_written", allocator, 0), "class Box was written to after it had died", "Box.fields+8");
    CHECK_CONTAINS(only_report("weak_variable_freed", allocator, 0), "a weak variable in it was still set", "class Box");
    CHECK_CONTAINS(only_report("weak_variable_moved_in", allocator, 0), "a weak variable in it was still set");
    CHECK_CONTAINS(only_report("store_over_garbage", allocator, 0), "never initialised", "16 bytes into");
    if (sees_followed_patterns())
        CHECK_CONTAINS(only_report("release_of_garbage", allocator, SIGSEGV), "zombies: a variable that was never initialised");
    check_silent("weak_variables_cleared", allocator);
    check_silent("keeps_its_contracts", allocator);
    Outcome lost = run_self("lost_after_reuse", "ARCRT_CHECK=leaks", allocator, NULL);
    CHECK_CONTAINS(check_leaks("lost_after_reuse", lost, 0, 1), "class Box was never released");
}

int main(int argc, char **argv) {
    box_class();
    PLAY_IF_NAMED(freed_twice);
    PLAY_IF_NAMED(freed_after_realloc);
    PLAY_IF_NAMED(object_freed_twice);
    PLAY_IF_NAMED(middle_freed);
    PLAY_IF_NAMED(local_freed);
    PLAY_IF_NAMED(global_freed);
    PLAY_IF_NAMED(last_byte_written);
    PLAY_IF_NAMED(large_block_written);
    PLAY_IF_NAMED(written_and_pushed_out);
    PLAY_IF_NAMED(dead_object_written);
    PLAY_IF_NAMED(weak_variable_freed);
    PLAY_IF_NAMED(weak_variable_moved_in);
    PLAY_IF_NAMED(store_over_garbage);
    PLAY_IF_NAMED(release_of_garbage);
    PLAY_IF_NAMED(weak_variables_cleared);
    PLAY_IF_NAMED(keeps_its_contracts);
    PLAY_IF_NAMED(lost_after_reuse);

    check_on(NULL);
    // The other allocators are not cross-built.
    if (test_mode_is("qemu")) return 0;
    check_on("LD_PRELOAD=libmimalloc.so");
    check_on("LD_PRELOAD=libjemalloc.so");
}
