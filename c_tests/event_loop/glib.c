// packages: glib-2.0
#include "parts/temporaries.h"

#include <arcrt/glib.h>

static long living_at_sleep;
static int sleeps;

static gint checking_poll(GPollFD *descriptors, guint count, gint timeout) {
    CHECK_EQ(living, living_at_sleep);
    sleeps++;
    return g_poll(descriptors, count, timeout);
}

static void run_with(GSourceFunc callback) {
    GMainLoop *loop = g_main_loop_new(NULL, FALSE);
    g_idle_add_full(G_PRIORITY_DEFAULT, callback, loop, NULL);
    arcrt_glib_run(loop);
    g_main_loop_unref(loop);
}

static gboolean quit(gpointer loop) {
    g_main_loop_quit(loop);
    return G_SOURCE_REMOVE;
}

static gboolean three_turns(gpointer loop) {
    static int turns;
    make_temporary();
    return ++turns % 3 ? G_SOURCE_CONTINUE : quit(loop);
}

static gboolean make_one(gpointer unused) {
    (void)unused;
    make_temporary();
    return G_SOURCE_REMOVE;
}

static gboolean find_one(gpointer loop) {
    CHECK_EQ(living, 1);
    return quit(loop);
}

static gboolean nest(gpointer loop) {
    make_temporary();
    living_at_sleep = 1;
    run_with(three_turns);
    CHECK_EQ(living, 1);

    make_temporary();
    living_at_sleep = 2;
    for (int i = 0; i < 3; i++) g_main_context_iteration(NULL, FALSE);
    void *pool = objc_autoreleasePoolPush();
    run_with(three_turns);
    objc_autoreleasePoolPop(pool);
    CHECK_EQ(living, 2);

    living_at_sleep = 0;
    g_timeout_add(1, quit, loop);
    return G_SOURCE_REMOVE;
}

static gboolean many_turns(gpointer loop) {
    return check_memory_is_flat() || quit(loop);
}

int main(void) {
    g_main_context_set_poll_func(NULL, checking_poll);
    // A temporary outlives its callback: the next one in the same turn still finds it.
    g_idle_add_full(G_PRIORITY_DEFAULT, make_one, NULL, NULL);
    run_with(find_one);
    CHECK_EQ(living, 0);
    run_with(nest);
    CHECK(sleeps >= 10);

    GSource *entered = arcrt_glib_enter(NULL);
    make_temporary();
    living_at_sleep = 1;
    run_with(three_turns);
    living_at_sleep = 0;
    g_main_context_iteration(NULL, FALSE);
    make_temporary();
    arcrt_glib_exit(entered);
    CHECK(living == 0 && arcrt_loop_current() == 0);

    run_with(many_turns);
    CHECK_EQ(living, 0);
}
