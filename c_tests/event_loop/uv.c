// packages: libuv
#include "parts/temporaries.h"

#include <arcrt/uv.h>

typedef struct {
    uv_loop_t loop;
    uv_timer_t timer, second_timer;
    uv_idle_t idle;
    uv_check_t check;
    int turns;
    long inherited;
} World;

static void start(World *world) {
    *world = (World){.inherited = living};
    CHECK_EQ(uv_loop_init(&world->loop), 0);
    world->loop.data = world;
    uv_timer_init(&world->loop, &world->timer);
    uv_timer_init(&world->loop, &world->second_timer);
    uv_idle_init(&world->loop, &world->idle);
    uv_check_init(&world->loop, &world->check);
}

static void close_handle(uv_handle_t *handle, void *unused) {
    if (!uv_is_closing(handle)) uv_close(handle, unused);
}

// Closes only the test's own handles, so that a leftover one makes uv_loop_close fail.
static void close_own(World *world) {
    void *handles[] = {&world->timer, &world->second_timer, &world->idle, &world->check};
    for (int i = 0; i < 4; i++) close_handle(handles[i], NULL);
}

static void run_to_end(World *world) {
    CHECK_EQ(arcrt_uv_run(&world->loop), 0);
    CHECK_EQ(living, world->inherited);
    CHECK_EQ(uv_loop_close(&world->loop), 0);
}

// Nothing but the sleep lies between the adapter's phase and this one.
static void just_woken(uv_check_t *check) {
    World *world = check->loop->data;
    CHECK_EQ(living, world->inherited);
    if (++world->turns == 3) close_own(world);
}

static void make_one(uv_timer_t *timer) {
    (void)timer;
    make_temporary();
}

static void make_when_idle(uv_idle_t *idle) {
    (void)idle;
    make_temporary();
}

static void three_turns(void) {
    World world;
    start(&world);
    uv_idle_start(&world.idle, make_when_idle);
    uv_check_start(&world.check, just_woken);
    run_to_end(&world);
    CHECK_EQ(world.turns, 3);
}

static void find_one_and_nest(uv_timer_t *timer) {
    CHECK_EQ(living, 1);
    three_turns();
    close_own(timer->loop->data);
}

static void stop(uv_timer_t *timer) {
    make_temporary();
    uv_stop(timer->loop);
}

static void close_everything(uv_timer_t *timer) {
    make_temporary();
    uv_walk(timer->loop, close_handle, NULL);
}

static World *doomed;
static void close_doomed(void) { close_own(doomed); }

static void leave_closing_to_dealloc(uv_check_t *check) {
    doomed = check->loop->data;
    make_temporary()->last_words = close_doomed;
    uv_check_stop(check);
    uv_idle_stop(&doomed->idle);
}

static void many_turns(uv_idle_t *idle) {
    if (!check_memory_is_flat()) close_own(idle->loop->data);
}

int main(void) {
    World world;
    start(&world);
    uv_timer_start(&world.timer, make_one, 0, 0);
    uv_timer_start(&world.second_timer, find_one_and_nest, 0, 0);
    run_to_end(&world);

    start(&world);
    uv_timer_start(&world.timer, stop, 1, 1);
    CHECK(arcrt_uv_run(&world.loop) != 0 && living == 0);
    uv_timer_start(&world.timer, close_everything, 1, 0);
    run_to_end(&world);

    start(&world);
    uv_idle_start(&world.idle, make_when_idle);
    uv_check_start(&world.check, leave_closing_to_dealloc);
    run_to_end(&world);

    start(&world);
    uv_idle_start(&world.idle, many_turns);
    run_to_end(&world);
    CHECK_EQ(arcrt_uv_run(NULL), UV_EINVAL);
}
