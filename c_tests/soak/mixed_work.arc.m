// Sixteen threads of mixed work on shared objects, each soon replaced by a new thread, while the
// main thread forks and opens libraries. At the end every object has died once and memory is flat.
// `make soak` runs this for SOAK_SECONDS; as an ordinary test it runs for a moment.
// uses: base
// cflags: -fobjc-arc-exceptions
// plugin: parts/visitor.m
// skip: asan tsan (their allocators can be left locked in the child of a fork)
#include "heap.h"
#include "racing.h"
#include "specimen.h"
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <time.h>

enum { THREADS = 16, STATIONS = 32, STEPS_IN_A_LIFE = 2000, PHASES = 8 };
// Memory is measured from the end of these phases, each of which loads libraries for good.
enum { SETTLING_PHASES = 2, FRESH_LIBRARIES = 16 };

@interface Item : Specimen
@property(atomic, strong) Item *next;
@property(atomic, weak) Item *observed;
@property(atomic, copy) BOOL (^action)(void);
@end
@implementation Item
@end

@interface Variant : Item
@end
@implementation Variant
@end

@interface NSObject (Visitor)
- (BOOL)isVisited;
@end

static Item *stations[STATIONS];
static long tickets[STATIONS];
static atomic_long steps, tickets_issued, lives;
static atomic_bool is_resting;
static char key;

static void hold_many_times(Item *item) {
    void *references[300];
    for (int i = 0; i < 300; i++) references[i] = (__bridge_retained void *)item;
    for (int i = 0; i < 300; i++) (void)(__bridge_transfer id)references[i];
}

static void throw_through_a_lock(Item *station) {
    @try {
        @synchronized(station) {
            @throw [Item class];
        }
    } @catch (id thrown) {
        CHECK(thrown == [Item class]);
    }
}

static void take_step(int choice, int number) {
    Item *station = stations[number], *item = station.next, *observed = station.observed;
    CHECK((!item || [item isAlive]) && (!observed || [observed isAlive]));
    switch (choice) {
    case 0: {
        Item *fresh = [Item new];
        fresh.next = [Item new];
        fresh.observed = item;
        station.next = fresh;
        break;
    }
    case 1: stations[(number + 1) % STATIONS].observed = item.next; break;
    case 2: stations[(number + 7) % STATIONS].next = item; break;
    case 3:
        objc_setAssociatedObject(item ?: station, &key, [Item new], OBJC_ASSOCIATION_RETAIN);
        break;
    case 4: {
        Item *value = objc_getAssociatedObject(item, &key);
        CHECK(!value || [value isAlive]);
        break;
    }
    case 5: {
        __block Item *captured = [Item new];
        station.action = ^{ return [captured isAlive]; };
        break;
    }
    case 6: {
        BOOL (^action)(void) = station.action;
        CHECK(!action || action());
        break;
    }
    case 7:
        @synchronized(station) {
            tickets[number]++;
        }
        tickets_issued++;
        break;
    case 8: hold_many_times(item); break;
    case 9: object_setClass(item, number % 2 ? [Variant class] : [Item class]); break;
    case 10: throw_through_a_lock(station); break;
    default: CHECK([station isVisited]);
    }
}

enum { CHOICES = 12 };

static void live_one_life(void) {
    unsigned seed = (unsigned)lives++;
    for (int step = 0; step < STEPS_IN_A_LIFE && !is_resting; step++, steps++) {
        @autoreleasepool {
            take_step(rand_r(&seed) % CHOICES, rand_r(&seed) % STATIONS);
        }
    }
    // Left for the end of the thread to release.
    __attribute__((unused)) __autoreleasing Item *leftover = [Item new];
}

static void keep_a_thread_going(void) {
    while (!is_resting) on_another_thread(live_one_life);
}

static void work_in_the_child(void) {
    alarm(60);
    @autoreleasepool {
        for (int i = 0; i < CHOICES * STATIONS; i++) take_step(i % CHOICES, i / CHOICES);
    }
}

// A library stays loaded once the runtime has seen it, so only a copy of it is loaded anew.
static void open_library(const char *path, bool afresh) {
    char copy_path[32];
    if (afresh) {
        int original = open(path, O_RDONLY), copy = memfd_create("visitor", 0);
        CHECK(sendfile(copy, original, NULL, 1 << 30) > 0 && close(original) == 0);
        snprintf(copy_path, sizeof copy_path, "/proc/self/fd/%d", copy);
    }
    void *library = dlopen(afresh ? copy_path : path, RTLD_NOW);
    CHECK_MSG(library, "%s", dlerror());
    CHECK_EQ(*(int *)dlsym(library, "loads"), 1);
    dlclose(library);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

static long run_phase(double seconds, const char *library, int fresh_libraries) {
    for (int i = 0; i < STATIONS; i++) stations[i] = [Item new];
    is_resting = false;
    pthread_t keepers[THREADS];
    for (int i = 0; i < THREADS; i++) keepers[i] = start_thread(keep_a_thread_going);
    long forks = 0;
    for (double end = now() + seconds; forks == 0 || now() < end; forks++) {
        open_library(library, forks < fresh_libraries);
        Outcome child = run_in_child(work_in_the_child);
        CHECK_EXITED(child, 0);
        CHECK_STR_EQ(child.err, "");
        free((void *)child.out), free((void *)child.err);
    }
    is_resting = true;
    for (int i = 0; i < THREADS; i++) join(keepers[i]);

    long total = 0;
    for (int i = 0; i < STATIONS; i++) total += tickets[i], stations[i] = nil;
    CHECK_EQ(total, tickets_issued);
    CHECK_ALIVE(0);
    return forks;
}

int main(int count, char **arguments) {
    char *rest = "";
    double seconds = count > 1 ? strtod(arguments[1], &rest) : 0.2;
    CHECK_MSG(seconds > 0 && !*rest, "SOAK_SECONDS must be a positive number, not \"%s\"",
              arguments[1]);
    const char *library = test_path("libvisitor.so");
    open_library(library, false);
    // No class may be in its +initialize at a fork.
    [Variant class];

    long forks = 0, settled = 0;
    for (int phase = 1; phase <= PHASES; phase++) {
        // This only turns a deadlock into a failure.
        alarm((unsigned)seconds / PHASES + 120);
        forks +=
            run_phase(seconds / PHASES, library, phase <= SETTLING_PHASES ? FRESH_LIBRARIES : 0);
        struct rusage usage;
        getrusage(RUSAGE_SELF, &usage);
        printf("%d/%d: %ld steps, %ld threads, %ld forks; heap at rest %ld KiB, peak resident %ld "
               "KiB\n",
               phase, PHASES, (long)steps, (long)lives, forks, heap_in_use() / 1024,
               usage.ru_maxrss);
        fflush(stdout);
        if (phase == SETTLING_PHASES) settled = heap_in_use();
    }
    CHECK_HEAP_GROWTH(settled, 256);
    puts("Every object died once, and memory stayed flat.");
}
