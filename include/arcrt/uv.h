// An autorelease pool for each turn of a libuv loop. Everything here is inline, so only the
// program links to libuv.
// packages: libuv
#ifndef ARCRT_UV_H
#define ARCRT_UV_H

#include <stdlib.h>
#include <uv.h>
#include "../arcrt.h"

/// Private to this header.
typedef struct {
    uv_prepare_t handle;
    arcrt_loop_t loop;
    bool is_listed;
} arcrt_uv_hook_;

static inline void arcrt_uv_prepare_(uv_prepare_t *handle) {
    arcrt_loop_turn(((arcrt_uv_hook_ *)handle)->loop);
}

static inline void arcrt_uv_free_(uv_handle_t *handle) {
    free(handle);
}

static inline void arcrt_uv_find_(uv_handle_t *handle, void *hook) {
    if ((void *)handle == hook) ((arcrt_uv_hook_ *)hook)->is_listed = true;
}

/// uv_run(loop, UV_RUN_DEFAULT), with a pool for each turn. Returns as that does, or UV_EINVAL or
/// UV_ENOMEM.
///
/// It adds one unreferenced handle, whose `data` is NULL. A uv_walk() that closes every handle may
/// close that one too, but must not free it.
static inline int arcrt_uv_run(uv_loop_t *loop) {
    arcrt_uv_hook_ *hook;
    uv_handle_t *handle;
    arcrt_loop_t run;
    int is_alive;
    if (!loop) return UV_EINVAL;
    hook = (arcrt_uv_hook_ *)calloc(1, sizeof *hook);
    if (!hook) return UV_ENOMEM;
    handle = (uv_handle_t *)&hook->handle;
    run = hook->loop = arcrt_loop_enter();
    uv_prepare_init(loop, &hook->handle);
    uv_prepare_start(&hook->handle, arcrt_uv_prepare_);
    uv_unref(handle);

    // What the last turn leaves to die may start more work, as by closing its own handles.
    do {
        is_alive = uv_run(loop, UV_RUN_DEFAULT);
        arcrt_loop_turn(run);
    } while (!is_alive && uv_loop_alive(loop));

    if (uv_is_closing(handle)) {
        uv_walk(loop, arcrt_uv_find_, hook);
        if (!hook->is_listed) free(hook);
    } else {
        uv_close(handle, arcrt_uv_free_);
        // Closing takes a turn. A loop that was stopped gets one when the program runs it again,
        // as it must before it can close it.
        if (!is_alive) is_alive = uv_run(loop, UV_RUN_NOWAIT);
    }
    arcrt_loop_exit(run);
    return is_alive;
}

#endif
