// Timing and output for the benchmark programs. Each figure is one line on standard output, which
// benches/run gathers over several runs.
#pragma once
#include <stdbool.h>
#include <stddef.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

// A cost, which is compared with the peer's. `floor` is the least that it could be, or 0.
void print_cost(const char *name, const char *unit, double value, double floor);
// A figure for which a ratio to the peer's would mean nothing.
void print_fact(const char *name, const char *unit, double value);

// Ends the benchmark if the work that it timed came out wrong.
void require(bool holds, const char *what);

double nanoseconds_now(void);
// The bytes that malloc has handed out and not got back.
size_t heap_in_use(void);

// Does one operation `count` times.
typedef void Work(long count);

// Nanoseconds for one operation, in the quickest of many batches.
double best_time(Work *work, long batch);

typedef struct {
    // Wall-clock nanoseconds, divided by the operations of all threads.
    double per_operation;
    // The operations of the thread that did fewest, as a fraction of an equal share.
    double least_share;
} Throughput;

// Runs batches on `threads` threads at once for `seconds`. This gives a mean, because the best
// batch would be one during which the other threads were not running.
Throughput run_together(Work *work, long batch, int threads, double seconds);

// Ends the runtime's single-thread paths without taking any processor time.
void start_idle_thread(void);
