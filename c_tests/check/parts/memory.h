// For galleries of faults in plain memory. Each report must name the lines that are marked GUILTY.
#pragma once

#include "leaks.h"
#include <arcrt.h>
#include <malloc.h>
#include <objc/objc-arc.h>
#include <stdlib.h>

// Keeps the optimiser from seeing where a pointer comes from, or that nothing reads through it.
static inline void *hidden(void *pointer) {
    __asm__ volatile("" : "+r"(pointer) : : "memory");
    return pointer;
}

// The optimiser knows these well enough to drop the calls, or to warn of the faults.
#define malloc(size) hidden(malloc(size))
#define free(block) free(hidden((void *)(block)))

static inline Class box_class(void) {
    static Class box;
    return box ?: (box = arcrt_class_create("Box", 40, NULL));
}

// qemu gives 0 as the address of a fault that is outside its host's address space, as a pattern is.
static inline bool sees_followed_patterns(void) { return !test_mode_is("qemu"); }

// Plays a scenario with one more variable set, and returns its only report. It must end by `signal`,
// or else go on to its end.
static inline const char *only_report(const char *scenario, const char *variable, int signal) {
    Outcome outcome = run_self(scenario, "ARCRT_CHECK=all", variable, NULL);
    CHECK_MSG(outcome.signal == signal && (signal || outcome.status == FOUND) && strstr(outcome.err, "#1 ") &&
                  !strstr(outcome.err, "#2 "),
              "%s should have one error, but ended with status %d and signal %d after:\n%s", scenario, outcome.status,
              outcome.signal, outcome.err);
    return names_the_guilty(scenario, outcome);
}

static inline void check_silent(const char *scenario, const char *variable) {
    counted_reports(run_self(scenario, "ARCRT_CHECK=all", "ARCRT_CHECK_STRICT=YES", variable, NULL), scenario, 0);
}

#define CHECK_HARMLESS(scenario) check_silent(#scenario, NULL), check_silent(#scenario, "LD_PRELOAD=libjemalloc.so");

// gcc realigns this frame, and describes it with expressions in the unwind table.
__attribute__((noinline, unused)) static void call_realigned(int bytes, void (*work)(void)) {
    _Alignas(64) char aligned[64];
    char array[(size_t)hidden((void *)(size_t)bytes)];
    hidden(aligned), hidden(array), work(), hidden(array);
}
