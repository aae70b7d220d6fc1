// The runtime works in constructors, even those that run before its own, and in exit handlers.
// stdout: constructors: 2, exit handler, destructor
#include "exercise.h"
#include "racing.h"

static int constructors;
static id early, weak;

// The priorities up to 100 are meant for the implementation, whose order this is out to upset.
#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wunknown-warning-option"
#pragma GCC diagnostic ignored "-Wprio-ctor-dtor"
__attribute__((constructor(50))) static void construct_first(void) {
    exercise_the_runtime();
    objc_initWeak(&weak, early = new_probe());
    hand_to(early, &weak, tagged_value(42));
    constructors++;
}

__attribute__((constructor)) static void construct(void) {
    on_another_thread(exercise_the_runtime);
    constructors++;
}

static void at_exit(void) {
    exercise_the_runtime();
    on_another_thread(exercise_the_runtime);
    printf(", exit handler");
}

__attribute__((destructor(101))) static void destruct_last(void) {
    exercise_the_runtime();
    objc_release(early);
    CHECK(!weak);
    CHECK_ALIVE(0);
    puts(", destructor");
}

int main(void) {
    CHECK_PTR_EQ(weak_target(&weak), early);
    CHECK_EQ(_objc_getTaggedPointerValue(objc_getAssociatedObject(early, &weak)), 42);
    atexit(at_exit);
    printf("constructors: %d", constructors);
}
