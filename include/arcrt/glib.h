// An autorelease pool for each turn of a GLib main loop. Everything here is inline, so only the
// program links to GLib.
// packages: glib-2.0
#ifndef ARCRT_GLIB_H
#define ARCRT_GLIB_H

#include <glib.h>
#include "../arcrt.h"

/// Private to this header.
typedef struct {
    GSource source;
    arcrt_loop_t loop;
    gint depth;
} arcrt_glib_source_;

static inline gboolean arcrt_glib_prepare_(GSource *source, gint *timeout) {
    arcrt_glib_source_ *self = (arcrt_glib_source_ *)source;
    // A callback that iterates the context is still using its temporaries.
    if (g_main_depth() == self->depth && arcrt_loop_current() == self->loop) {
        arcrt_loop_turn(self->loop);
    }
    *timeout = -1;
    return FALSE;
}

/// For a loop that other code runs, such as g_application_run(). Call it just before, on the same
/// thread, and give the result to arcrt_glib_exit() just after. NULL is the default context.
static inline GSource *arcrt_glib_enter(GMainContext *context) {
    static GSourceFuncs functions = {arcrt_glib_prepare_, NULL, NULL, NULL, NULL, NULL};
    GSource *source = g_source_new(&functions, sizeof(arcrt_glib_source_));
    ((arcrt_glib_source_ *)source)->loop = arcrt_loop_enter();
    ((arcrt_glib_source_ *)source)->depth = g_main_depth();
    g_source_set_name(source, "arcrt autorelease pool");
    // GLib passes over sources of a lower priority than one that is ready.
    g_source_set_priority(source, G_MININT);
    g_source_attach(source, context);
    return source;
}

static inline void arcrt_glib_exit(GSource *source) {
    g_return_if_fail(source != NULL);
    g_source_destroy(source);
    arcrt_loop_exit(((arcrt_glib_source_ *)source)->loop);
    g_source_unref(source);
}

/// g_main_loop_run(), with a pool for each turn. Use it for nested loops too.
static inline void arcrt_glib_run(GMainLoop *loop) {
    GSource *source;
    g_return_if_fail(loop != NULL);
    source = arcrt_glib_enter(g_main_loop_get_context(loop));
    g_main_loop_run(loop);
    arcrt_glib_exit(source);
}

#endif
