#include "measure.h"

#include <malloc.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { LEAST_BATCHES = 5 };
static const double LEAST_NANOSECONDS = 40e6;

void print_cost(const char *name, const char *unit, double value, double floor) {
    printf("cost\t%s\t%s\t%f\t%f\n", name, unit, value, floor);
}

void print_fact(const char *name, const char *unit, double value) {
    printf("fact\t%s\t%s\t%f\t0\n", name, unit, value);
}

void require(bool holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "benchmark failed: expected that %s\n", what);
    exit(1);
}

double nanoseconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e9 + now.tv_nsec;
}

size_t heap_in_use(void) {
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

double best_time(Work *work, long batch) {
    double best = INFINITY, deadline = nanoseconds_now() + LEAST_NANOSECONDS;
    for (int batches = 0; batches < LEAST_BATCHES || nanoseconds_now() < deadline; batches++) {
        double start = nanoseconds_now();
        work(batch);
        best = fmin(best, nanoseconds_now() - start);
    }
    return best / batch;
}

typedef struct {
    Work *work;
    long batch;
    double deadline;
    pthread_barrier_t start;
} Race;

static void *run_until_deadline(void *argument) {
    Race *race = argument;
    long operations = 0;
    pthread_barrier_wait(&race->start);
    for (; nanoseconds_now() < race->deadline; operations += race->batch) race->work(race->batch);
    return (void *)operations;
}

Throughput run_together(Work *work, long batch, int threads, double seconds) {
    Race race = {.work = work, .batch = batch};
    pthread_t runners[threads];
    pthread_barrier_init(&race.start, NULL, threads + 1);
    for (int i = 0; i < threads; i++) {
        require(!pthread_create(&runners[i], NULL, run_until_deadline, &race), "a thread starts");
    }
    double start = nanoseconds_now(), total = 0, least = INFINITY;
    race.deadline = start + seconds * 1e9;
    pthread_barrier_wait(&race.start);
    for (int i = 0; i < threads; i++) {
        void *operations;
        pthread_join(runners[i], &operations);
        total += (long)operations;
        least = fmin(least, (long)operations);
    }
    pthread_barrier_destroy(&race.start);
    return (Throughput){(nanoseconds_now() - start) / total, least * threads / total};
}

static void *sleep_for_ever(void *unused) {
    pause();
    return unused;
}

void start_idle_thread(void) {
    pthread_t thread;
    require(!pthread_create(&thread, NULL, sleep_for_ever, NULL), "a thread starts");
}
