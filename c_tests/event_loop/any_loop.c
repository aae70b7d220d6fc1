#include "parts/temporaries.h"

#include <pthread.h>

static void turns_and_nesting(void) {
    void *around = objc_autoreleasePoolPush();
    make_temporary();
    CHECK_EQ(arcrt_loop_current(), 0);
    arcrt_loop_t outer = arcrt_loop_enter();
    make_temporary();
    arcrt_loop_turn(outer);
    CHECK_EQ(living, 1);

    make_temporary();
    arcrt_loop_t inner = arcrt_loop_enter();
    CHECK(inner != outer && arcrt_loop_current() == inner);
    for (int i = 0; i < 2000; i++) make_temporary();
    arcrt_loop_turn(inner);
    CHECK_EQ(living, 2);
    make_temporary();
    arcrt_loop_exit(inner);
    CHECK(living == 2 && arcrt_loop_current() == outer);

    arcrt_loop_exit(outer);
    CHECK(living == 1 && arcrt_loop_current() == 0);
    objc_autoreleasePoolPop(around);
}

static void run_loop(void) {
    arcrt_loop_t loop = arcrt_loop_enter();
    make_temporary();
    arcrt_loop_turn(loop);
    make_temporary();
    arcrt_loop_exit(loop);
}

static void dealloc_runs_a_loop(void) {
    arcrt_loop_t loop = arcrt_loop_enter();
    make_temporary()->last_words = run_loop;
    arcrt_loop_turn(loop);
    CHECK_EQ(living, 0);
    while (check_memory_is_flat()) arcrt_loop_turn(loop);
    arcrt_loop_exit(loop);
}

static void never_entered(void) { arcrt_loop_turn(0); }

static void exit_twice(void) {
    arcrt_loop_t loop = arcrt_loop_enter();
    arcrt_loop_exit(loop);
    arcrt_loop_enter();
    arcrt_loop_exit(loop);
}

static void outer_first(void) {
    arcrt_loop_t outer = arcrt_loop_enter();
    arcrt_loop_enter();
    arcrt_loop_turn(outer);
}

static void *turn_there(void *loop) {
    arcrt_loop_turn(*(arcrt_loop_t *)loop);
    return NULL;
}

static void other_thread(void) {
    arcrt_loop_t loop = arcrt_loop_enter();
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, turn_there, &loop) == 0 && pthread_join(thread, NULL) == 0);
}

static void turn_current(void) { arcrt_loop_turn(arcrt_loop_current()); }
static void enter_only(void) { arcrt_loop_enter(); }

static void turn_in_dealloc(void) {
    arcrt_loop_enter();
    make_temporary()->last_words = turn_current;
    turn_current();
}

static void enter_in_dealloc(void) {
    arcrt_loop_enter();
    make_temporary()->last_words = enter_only;
    turn_current();
}

static void pool_popped_from_outside(void) {
    void *around = objc_autoreleasePoolPush();
    arcrt_loop_enter();
    objc_autoreleasePoolPop(around);
    turn_current();
}

int main(void) {
    turns_and_nesting();
    dealloc_runs_a_loop();
    CHECK_FATAL(never_entered, "arcrt_loop_turn(0)", "never returned that handle");
    CHECK_FATAL(exit_twice, "arcrt_loop_exit(", "already exited");
    CHECK_FATAL(outer_first, "was entered inside it and has not exited");
    CHECK_FATAL(other_thread, "another thread");
    CHECK_FATAL(turn_in_dealloc, "being drained");
    CHECK_FATAL(enter_in_dealloc, "has not exited");
    CHECK_FATAL(pool_popped_from_outside, "already been popped");
}
