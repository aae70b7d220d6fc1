// Threads for tests.
#pragma once
#include "test.h"
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

// Fewer repetitions under a checker or an emulator.
static inline long scaled(long repetitions) {
    if (test_mode_is("valgrind")) return repetitions / 50;
    bool is_slow = test_mode_is("tsan") || test_mode_is("asan") || test_mode_is("qemu") ||
                   test_mode_is("checked");
    return is_slow ? repetitions / 10 : repetitions;
}

static inline void *thread_call(void *body) {
    ((void (*)(void))body)();
    return NULL;
}

// A `stack_size` of 0 gives the usual stack.
static inline pthread_t start_thread_with_stack(void (*body)(void), size_t stack_size) {
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if (stack_size) CHECK_EQ(pthread_attr_setstacksize(&attributes, stack_size), 0);
    CHECK_EQ(pthread_create(&thread, &attributes, thread_call, (void *)body), 0);
    pthread_attr_destroy(&attributes);
    return thread;
}

static inline pthread_t start_thread(void (*body)(void)) {
    return start_thread_with_stack(body, 0);
}
static inline void join(pthread_t thread) { CHECK_EQ(pthread_join(thread, NULL), 0); }
static inline void on_another_thread(void (*body)(void)) { join(start_thread(body)); }

// One thread waits for a cue until another gives it. A static one needs no initialiser.
typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    int given;
} Cue;

static inline void give(Cue *cue) {
    pthread_mutex_lock(&cue->lock);
    cue->given++;
    pthread_cond_signal(&cue->changed);
    pthread_mutex_unlock(&cue->lock);
}

static inline void await(Cue *cue) {
    pthread_mutex_lock(&cue->lock);
    while (!cue->given) pthread_cond_wait(&cue->changed, &cue->lock);
    cue->given--;
    pthread_mutex_unlock(&cue->lock);
}

typedef struct {
    void (*body)(int);
    pthread_barrier_t start;
    atomic_int started, finished;
} Race;

static inline void *race_run(void *argument) {
    Race *shared = (Race *)argument;
    int index = atomic_fetch_add(&shared->started, 1);
    pthread_barrier_wait(&shared->start);
    shared->body(index);
    atomic_fetch_add_explicit(&shared->finished, 1, memory_order_relaxed);
    return NULL;
}

static inline void race_stumble(int signal __attribute__((unused))) {
    int error = errno;
    usleep(1);
    errno = error;
}

// Runs body(0) to body(count - 1) at once. Meanwhile the caller keeps tripping those threads with a
// signal, so that they change places at arbitrary instructions even on a single core.
static inline void race(int count, void (*body)(int index)) {
    struct sigaction action = {.sa_handler = race_stumble, .sa_flags = SA_RESTART};
    CHECK_EQ(sigaction(SIGUSR1, &action, NULL), 0);
    Race shared = {.body = body};
    pthread_t threads[count];
    pthread_barrier_init(&shared.start, NULL, count);
    for (int i = 0; i < count; i++)
        CHECK_EQ(pthread_create(&threads[i], NULL, race_run, &shared), 0);
    // These two are slow to take a signal, and do their own scheduling.
    bool trips = !test_mode_is("valgrind") && !test_mode_is("qemu");
    for (int i = 0; trips && atomic_load_explicit(&shared.finished, memory_order_relaxed) < count;
         i = (i + 1) % count) {
        pthread_kill(threads[i], SIGUSR1);
        usleep(20);
    }
    for (int i = 0; i < count; i++) join(threads[i]);
    pthread_barrier_destroy(&shared.start);
}
