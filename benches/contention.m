// Sixteen threads, on one object and on an object each: the cost of an operation over them all,
// and how near the slowest thread comes to an equal share.
#include "support/operations.h"
#include "support/root.h"
#include <stdio.h>

enum { THREADS = 16, BATCH = 200 };

static id shared;

static void retain_and_release_shared(long count) { retain_and_release_object(shared, count); }
static void load_weak_shared(long count) { load_weak_to_object(shared, count); }
static void synchronize_shared(long count) { synchronize_on_object(shared, count); }

static void contend(const char *operation, const char *objects, Work *work) {
    Throughput result = run_together(work, BATCH, THREADS, 0.5);
    char name[100];
    snprintf(name, sizeof name, "16 threads, %s: %s", objects, operation);
    print_cost(name, "ns", result.per_operation, 0);
    print_fact(name, "% of an equal share for the slowest", 100 * result.least_share);
}

int main(void) {
    shared = [Pair alloc];
    contend("retain and release", "one object", retain_and_release_shared);
    contend("weak load", "one object", load_weak_shared);
    contend("`@synchronized`", "one object", synchronize_shared);
    contend("retain and release", "separate objects", retain_and_release);
    contend("weak load", "separate objects", load_weak);
    contend("`@synchronized`", "separate objects", synchronize);
    contend("create, refer weakly and free", "separate objects", create_with_weak_reference);
}
