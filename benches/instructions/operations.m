// Runs each fast path under callgrind, and has it write a profile for each, named after the path.
#include "../support/operations.h"
#include "../support/root.h"
#include <objc/objc-arc.h>
#include <stdio.h>
#include <valgrind/callgrind.h>

static Pair *object;

// In short runs, so that the count stays in the isa. Only one half of each run is counted.
static void count_half(long count, bool retains) {
    enum { RUN = 100 };
    for (; count > 0; count -= RUN) {
        if (!retains) CALLGRIND_TOGGLE_COLLECT;
        for (int i = 0; i < RUN; i++) objc_retain(object);
        CALLGRIND_TOGGLE_COLLECT;
        for (int i = 0; i < RUN; i++) objc_release(object);
        if (retains) CALLGRIND_TOGGLE_COLLECT;
    }
}

static void retain(long count) { count_half(count, true); }
static void release(long count) { count_half(count, false); }

static void send(long count) {
    while (count--) (void)[object init];
}

static const struct {
    const char *name;
    Work *work;
} paths[] = {
    {"retain", retain},
    {"release", release},
    {"send", send},
    {"weak_load_and_release", load_weak},
    {"pool_push_and_pop", push_and_pop},
    {"create_and_free", create_and_free},
    {"return_and_claim", return_and_claim},
    {"weak_lifetime", create_with_weak_reference},
};

static void profile_paths(const char *setting) {
    enum { TIMES = 10000 };
    for (size_t i = 0; i < LENGTH(paths); i++) {
        char label[100];
        snprintf(label, sizeof label, "%s.%s %d", setting, paths[i].name, TIMES);
        paths[i].work(TIMES);
        CALLGRIND_ZERO_STATS;
        paths[i].work(TIMES);
        CALLGRIND_DUMP_STATS_AT(label);
    }
}

int main(void) {
    object = [Pair alloc];
    profile_paths("solo");
    start_idle_thread();
    profile_paths("threaded");
}
