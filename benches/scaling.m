// How the cost of an operation grows from 100,000 to a million live items, and how much of the
// heap is still in use when they are gone.
#include "support/measure.h"
#include "support/root.h"
#include <malloc.h>
#include <math.h>
#include <objc/objc-arc.h>
#include <stdio.h>

enum { FEW = 100000, MANY = 1000000 };

static id objects[MANY], variables[MANY];

static void create_objects(long count) {
    for (long i = 0; i < count; i++) objects[i] = [Pair alloc];
}

static void release_objects(long count) {
    for (long i = 0; i < count; i++) objc_release(objects[i]);
}

static void destroy_cleared_variables(long count) {
    for (long i = 0; i < count; i++) {
        require(!objc_loadWeakRetained(&variables[i]), "a weak variable is cleared");
        objc_destroyWeak(&variables[i]);
    }
}

static void live_objects(long count) {
    create_objects(count);
    release_objects(count);
}

static void weak_references_to_many(long count) {
    create_objects(count);
    for (long i = 0; i < count; i++) objc_initWeak(&variables[i], objects[i]);
    release_objects(count);
    destroy_cleared_variables(count);
}

static void weak_references_to_one(long count) {
    id object = [Pair alloc];
    for (long i = 0; i < count; i++) objc_initWeak(&variables[i], object);
    objc_release(object);
    destroy_cleared_variables(count);
}

static void associations_on_many(long count) {
    id value = [Pair alloc];
    create_objects(count);
    for (long i = 0; i < count; i++) {
        objc_setAssociatedObject(objects[i], variables, value, OBJC_ASSOCIATION_RETAIN_NONATOMIC);
    }
    release_objects(count);
    objc_release(value);
}

static void associations_on_one(long count) {
    id owner = [Pair alloc], value = [Pair alloc];
    for (long i = 0; i < count; i++) {
        objc_setAssociatedObject(owner, &variables[i], value, OBJC_ASSOCIATION_RETAIN_NONATOMIC);
    }
    objc_release(owner);
    objc_release(value);
}

static void pool_entries(long count) {
    @autoreleasepool {
        while (count--) objc_autorelease([Pair alloc]);
    }
}

static void print_for(const char *items, const char *figure, const char *unit, double value) {
    char name[100];
    snprintf(name, sizeof name, "%s: %s", items, figure);
    print_fact(name, unit, value);
}

// The better of two. Each starts with the heap trimmed, so that both sizes pay for their pages.
static double time_from_cold(Work *work, long count) {
    double best = INFINITY;
    for (int round = 0; round < 2; round++) {
        malloc_trim(0);
        double start = nanoseconds_now();
        work(count);
        best = fmin(best, (nanoseconds_now() - start) / count);
    }
    return best;
}

static void scale(const char *items, Work *work) {
    work(1);
    double before = heap_in_use(), few = time_from_cold(work, FEW), many = time_from_cold(work, MANY);
    double kept = heap_in_use() - before;
    require(objects_outstanding() == 0, "every object is freed once");
    print_for(items, "100,000", "ns each", few);
    print_for(items, "a million", "ns each", many);
    print_for(items, "heap kept afterwards", "KiB", kept / 1024);
}

int main(void) {
    scale("live objects", live_objects);
    scale("weak references, one to each object", weak_references_to_many);
    scale("weak references, all to one object", weak_references_to_one);
    scale("associations, one on each object", associations_on_many);
    scale("associations, all on one object", associations_on_one);
    scale("pool entries", pool_entries);
}
