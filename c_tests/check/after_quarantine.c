// New objects get the memory of those that have left the quarantine. Nothing of its earlier use comes
// with it.
// checks: own
#include "parts/memory.h"
#include <sys/resource.h>

// Enough deaths to push any earlier one out of a quarantine of 64 KiB.
enum { CROWD = 400, ODD_SIZE = 120 };

static Class small, odd;

static void push_out(void) {
    for (int i = 0; i < CROWD; i++) objc_release(arcrt_new(small));
}

static void every_size_comes_zeroed_and_large_enough(void) {
    for (size_t step = 0; step < 5000; step++) {
        size_t extra = step * 7 % 300;
        id object = class_createInstance(small, extra);
        CHECK(malloc_usable_size(object) >= class_getInstanceSize(small) + extra);
        unsigned char *bytes = object_getIndexedIvars(object);
        for (size_t i = 0; i < extra; i++) CHECK(!bytes[i]);
        memset(bytes, 0xa5, extra);
        objc_release(object);
    }
}

static void used_in_two_lives(void) {
    id first = arcrt_new(odd);
    objc_release(first);
    objc_retain(first);
    push_out();
    id second = arcrt_new(odd);
    for (int i = 0; i < CROWD && second != first; i++) second = arcrt_new(odd);
    CHECK_PTR_EQ(second, first);
    objc_release(second);
    objc_release(second);
}

OWN_FRAME static void lose_one_that_the_dead_points_to(void) {
    id *holder = (id *)arcrt_new(odd);
    holder[5] = arcrt_new(small);
    objc_release((id)holder);
    NO_TAIL_CALL;
}

static void lost(void) {
    lose_one_that_the_dead_points_to();
    push_out();
}

// What the program gets from malloc may have been the runtime's, with the addresses of the dead.
static void lost_beside_stale_memory(void) {
    static id many[60000];
    static void *volatile uninitialised[2000];
    for (int i = 0; i < 60000; i++) many[i] = arcrt_new(small);
    for (int i = 0; i < 60000; i++) objc_storeStrong(&many[i], nil);
    for (int i = 0; i < 2000; i++) uninitialised[i] = malloc(32 << i % 10);
    CHECK(uninitialised[0]);
    Class lost = arcrt_class_create("Lost", 16, NULL);
    for (int i = 0; i < 1000; i++) CHECK(arcrt_new(lost));
}

// Each living block has a byte of its own all through, which an overlap with another would spoil.
static void blocks_of_every_kind_stay_apart(void) {
    static struct { unsigned char *bytes; size_t size; } living[5000];
    for (size_t step = 0; step < 100000; step++) {
        size_t index = step * 7 % 5000, size = 1 + (size_t)rand() % 600;
        unsigned char *old = living[index].bytes, *bytes;
        for (size_t i = 0; i < living[index].size; i++) CHECK_EQ(old[i], index % 251);
        free(old);
        if (step % 4 == 0) {
            bytes = hidden(calloc(1, size));
            for (size_t i = 0; i < size; i++) CHECK(!bytes[i]);
        } else if (step % 4 == 1) {
            bytes = hidden(memalign(64, size));
            CHECK((uintptr_t)bytes % 64 == 0);
        } else {
            bytes = step % 4 == 2 ? malloc(size) : realloc(malloc(1), size);
        }
        living[index].bytes = memset(bytes, index % 251, size);
        living[index].size = size;
    }
}

static void *free_many(int count, size_t size) {
    static void *blocks[2500000];
    for (int i = 0; i < count; i++) blocks[i] = malloc(size);
    for (int i = 0; i < count; i++) free(blocks[i]);
    return blocks[0];
}

static void freed_again_much_later(void) { free(free_many(300000, 40)); }

// Returns the limit that was in force.
static struct rlimit leave_only(size_t bytes) {
    long pages;
    FILE *sizes = fopen("/proc/self/statm", "r");
    CHECK(sizes && fscanf(sizes, "%ld", &pages) == 1 && !fclose(sizes));
    struct rlimit old;
    CHECK(!getrlimit(RLIMIT_AS, &old));
    CHECK(!setrlimit(RLIMIT_AS, &(struct rlimit){pages * getpagesize() + bytes, old.rlim_max}));
    return old;
}

static void memory_runs_out(void) {
    static void *volatile taken[10000];
    free_many(2500000, 16);
    // Their records keep the checks' own heap from shrinking.
    static id volatile objects[50000];
    for (int i = 0; i < 50000; i++) objects[i] = arcrt_new(odd);
    CHECK(objects[0]);
    long count = 0;
    struct rlimit old = leave_only(20 << 20);
    while (count < 10000 && (taken[count] = hidden(calloc(1, 200000)))) count++;
    CHECK(!setrlimit(RLIMIT_AS, &old) && count < 10000);
}

static void little_memory_is_left(void) {
    free_many(2500000, 16);
    struct rlimit old = leave_only(2 << 20);
    free_many(1000, 16);
    CHECK(!setrlimit(RLIMIT_AS, &old));
}

// The quarantine is back at work afterwards.
static void recovers_by_freeing(void) {
    struct rlimit old = leave_only(20 << 20);
    void **list = NULL, **block;
    while ((block = malloc(24))) *block = list, list = block;
    for (; list; list = block) block = *list, free(list);
    CHECK(!setrlimit(RLIMIT_AS, &old));
    block = malloc(24);
    free(block);
    free(block);
}

static void most_memory_goes_back(void) {
    size_t before = mallinfo2().uordblks;
    free_many(300000, 200);
    size_t kept = mallinfo2().uordblks - before;
    CHECK_MSG(kept < 6 << 20, "%zu bytes were kept", kept);
}

static Outcome play(const char *scene) {
    return run_self(scene, "ARCRT_CHECK=all", "ARCRT_CHECK_QUARANTINE=64k", NULL);
}

static Outcome play_with_4_mib(const char *scene) {
    return run_self(scene, "ARCRT_CHECK=all", "ARCRT_CHECK_QUARANTINE=4M", NULL);
}

int main(int argc, char **argv) {
    small = arcrt_class_create("Small", 16, NULL);
    odd = arcrt_class_create("Odd", ODD_SIZE, NULL);
    PLAY_IF_NAMED(every_size_comes_zeroed_and_large_enough);
    PLAY_IF_NAMED(used_in_two_lives);
    PLAY_IF_NAMED(blocks_of_every_kind_stay_apart);
    PLAY_IF_NAMED(freed_again_much_later);
    PLAY_IF_NAMED(most_memory_goes_back);
    PLAY_IF_NAMED(memory_runs_out);
    PLAY_IF_NAMED(little_memory_is_left);
    PLAY_IF_NAMED(recovers_by_freeing);
    PLAY_IF_NAMED(lost);
    PLAY_IF_NAMED(lost_beside_stale_memory);

    Outcome outcome = play("every_size_comes_zeroed_and_large_enough");
    CHECK_EXITED(outcome, 0);
    CHECK_STR_EQ(outcome.err, "");

    CHECK_EXITED(play_with_4_mib("blocks_of_every_kind_stay_apart"), 0);
    // jemalloc gives no more room than it is asked for, where glibc rounds up. It is not cross-built.
    if (!test_mode_is("qemu"))
        CHECK_EXITED(run_self("blocks_of_every_kind_stay_apart", "ARCRT_CHECK=all", "ARCRT_CHECK_QUARANTINE=4M",
                              "LD_PRELOAD=libjemalloc.so", NULL), 0);
    CHECK_CONTAINS(play_with_4_mib("freed_again_much_later").err, "free of a block that is already freed");
    CHECK_EXITED(play_with_4_mib("most_memory_goes_back"), 0);
    // qemu ignores the limit.
    if (!test_mode_is("qemu")) {
        CHECK_EXITED(run_self("memory_runs_out", "ARCRT_CHECK=all", NULL), 0);
        CHECK_EXITED(run_self("little_memory_is_left", "ARCRT_CHECK=all", NULL), 0);
        Outcome recovered = run_self("recovers_by_freeing", "ARCRT_CHECK=all", NULL);
        CHECK_CONTAINS(counted_reports(recovered, "recovers_by_freeing", 1), "already freed");
    }

    outcome = play("used_in_two_lives");
    CHECK_EXITED(outcome, 23);
    CHECK_IN_ORDER(outcome.err, "retain of an object of class Odd",
                   "release of an object of class Odd");

    CHECK_CONTAINS(play("lost").err, "Small", "lose_one_that_the_dead_points_to");
    outcome = play_with_4_mib("lost_beside_stale_memory");
    // A register may still hold the last one.
    CHECK_MSG(strstr(outcome.err, "happened 1000 times") || strstr(outcome.err, "happened 999 times"),
              "not every lost object was found:\n%s", outcome.err);
}
