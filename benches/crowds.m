// From 4 to 4,000 threads on one object: the processor time of an operation, which should not grow
// with the crowd. The program then runs itself again under the checks.
#include "support/operations.h"
#include "support/root.h"
#include <objc/objc-arc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { BATCH = 50, STACK_BYTES = 256 << 10, SETTLING_MICROSECONDS = 300000, MICROSECONDS = 500000 };

@interface Holder : Root
@property(atomic, retain) id value;
@end
@implementation Holder
@end

// A weak load must ask such an object, and pins it meanwhile.
@interface SelfCounting : Root
@end
@implementation SelfCounting
- (instancetype)retain { return objc_retain_fast_np(self); }
@end

static id shared, weak_to_shared, weak_to_self_counting;
static Holder *holder;

static void load_shared(void) { objc_release(objc_loadWeakRetained(&weak_to_shared)); }
static void load_self_counting(void) { objc_release(objc_loadWeakRetained(&weak_to_self_counting)); }
static void synchronize_shared(void) { synchronize_on_object(shared, 1); }
static void get_property(void) {
    @autoreleasepool { require(holder.value == shared, "the property keeps its value"); }
}

typedef struct {
    _Alignas(128) atomic_long operations;
    pthread_t thread;
} Member;

static Member crowd[4000];
static void (*operation)(void);
static pthread_barrier_t start;
static atomic_bool is_over;

static void *work(void *argument) {
    Member *member = argument;
    pthread_barrier_wait(&start);
    while (!is_over) {
        for (int i = 0; i < BATCH; i++) operation();
        member->operations += BATCH;
    }
    return NULL;
}

static long operations_of(int threads) {
    long total = 0;
    for (int i = 0; i < threads; i++) total += crowd[i].operations;
    return total;
}

// Making, starting and joining the threads is left out.
static double processor_nanoseconds_each(int threads) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_barrier_init(&start, NULL, threads + 1);
    is_over = false;
    for (int i = 0; i < threads; i++) {
        require(!pthread_create(&crowd[i].thread, &attributes, work, &crowd[i]), "a thread starts");
    }
    pthread_barrier_wait(&start);
    usleep(SETTLING_MICROSECONDS);
    long operations = -operations_of(threads);
    clock_t time = -clock();
    usleep(MICROSECONDS);
    operations += operations_of(threads);
    time += clock();
    is_over = true;
    for (int i = 0; i < threads; i++) pthread_join(crowd[i].thread, NULL);
    pthread_barrier_destroy(&start);
    require(operations > 0, "the threads make progress");
    return time * 1e9 / CLOCKS_PER_SEC / operations;
}

static void measure(const char *name, void (*measured)(void)) {
    const int sizes[] = {4, 256, LENGTH(crowd)};
    operation = measured;
    for (size_t i = 0; i < LENGTH(sizes); i++) {
        char title[100];
        const char *mode = getenv("ARCRT_CHECK") ? ", checked" : "";
        snprintf(title, sizeof title, "%s%s: %d threads", name, mode, sizes[i]);
        print_cost(title, "ns of CPU", processor_nanoseconds_each(sizes[i]), 0);
        fflush(stdout);
    }
}

int main(int count __attribute__((unused)), char **arguments) {
    objc_initWeak(&weak_to_shared, shared = [Pair new]);
    static id self_counting;
    objc_initWeak(&weak_to_self_counting, self_counting = [SelfCounting new]);
    holder = [Holder new];
    holder.value = shared;

    measure("weak load", load_shared);
    measure("weak load, own `-retain`", load_self_counting);
    measure("atomic getter", get_property);
    measure("`@synchronized`", synchronize_shared);
    if (getenv("ARCRT_CHECK")) return 0;
    setenv("ARCRT_CHECK", "all", 1);
    execv("/proc/self/exe", arguments);
    require(false, "the program can run itself");
}
