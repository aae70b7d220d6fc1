// For galleries of races.
#pragma once

#include "gallery.h"
#include <pthread.h>

enum { STORES = 10000, THREADS = 2 };

static void (*store)(void);

static void *work(__attribute__((unused)) void *argument) {
    for (int i = 0; i < STORES / THREADS; i++) store();
    return NULL;
}

static void together(void (*body)(void)) {
    store = body;
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) CHECK_EQ(pthread_create(&threads[i], NULL, work, NULL), 0);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
}

// A store that the program carries out itself goes on to do its damage, so more findings may follow.
#define CHECK_RACE(scenario, ...) \
    CHECK_IN_ORDER(run_self(#scenario, "ARCRT_CHECK=all", NULL).err, "races: two threads ", __VA_ARGS__)
