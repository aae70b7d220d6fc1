// Coroutines may yield inside +initialize, a resolver or -dealloc, and go on in any order.
// skip: asan tsan valgrind (they must be told about each switch of stacks)
#include "probe.h"
#include "racing.h"
#include <sys/mman.h>
#include <ucontext.h>

enum { COROUTINES = 2, STACK_BYTES = 1 << 20 };

static ucontext_t scheduler, coroutines[COROUTINES];
static int running, yields;
static Class classes[COROUTINES];

static void yield(void) {
    yields++;
    CHECK_EQ(swapcontext(&coroutines[running], &scheduler), 0);
}

// The first to yield is the first to end. Afterwards any use of their frames is a crash.
static void interleave(void (*body)(void)) {
    char *stacks = mmap(NULL, COROUTINES * STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(stacks != MAP_FAILED);
    yields = 0;
    for (running = 0; running < COROUTINES; running++) {
        ucontext_t *it = &coroutines[running];
        CHECK_EQ(getcontext(it), 0);
        it->uc_stack = (stack_t){.ss_sp = stacks + (COROUTINES - 1 - running) * STACK_BYTES, .ss_size = STACK_BYTES};
        it->uc_link = &scheduler;
        makecontext(it, body, 0);
        CHECK_EQ(swapcontext(&scheduler, it), 0);
    }
    for (running = 0; running < COROUTINES; running++) CHECK_EQ(swapcontext(&scheduler, &coroutines[running]), 0);
    CHECK_EQ(yields, COROUTINES);
    CHECK_EQ(mprotect(stacks, COROUTINES * STACK_BYTES, PROT_NONE), 0);
}

static void initialize(METHOD) { yield(); }
static void use_a_class(void) { SEND(id, classes[running], "self"); }

static BOOL resolve(METHOD, SEL selector) {
    if (running < COROUTINES) yield();
    class_addMethod((Class)self, selector, AS_IMP(return_self), "@16@0:8");
    return YES;
}

static void send_to_a_probe(const char *name) {
    id probe = new_instance(classes[0]);
    CHECK_PTR_EQ(SEND(id, probe, name), probe);
    objc_release(probe);
}

static void send_an_unresolved_message(void) { send_to_a_probe("late"); }
static void last_words(id probe UNUSED) { yield(); }
static void free_a_probe(void) { objc_release(new_probe_that(last_words, 0)); }

static void play(void) {
    interleave(use_a_class);
    interleave(send_an_unresolved_message);
    send_to_a_probe("later");
    interleave(free_a_probe);
    // It walks glibc's list of clean-up buffers.
    pthread_exit(NULL);
}

int main(void) {
    for (int i = 0; i < COROUTINES; i++) {
        classes[i] = subclass(probe_class(), i ? "Second" : "First");
        ADD_METHOD(metaclass(classes[i]), "initialize", initialize);
        ADD_METHOD(metaclass(classes[i]), "resolveInstanceMethod:", resolve);
    }
    on_another_thread(play);
    CHECK_ALIVE(0);
}
