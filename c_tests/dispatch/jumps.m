// A jump out of a send leaves nothing held or half done: from a signal handler on any thread, or from a
// resolver.
// with: ../support/tracked.m
// skip: asan tsan (they move the frames that glibc compares, or put signals off)
// skip: valgrind (it delivers signals too seldom)
#include "racing.h"
#include "tracked.h"
#include <objc/message.h>
#include <objc/objc-arc.h>
#include <setjmp.h>
#include <sys/time.h>

enum { CLASSES = 60, SELECTORS = 120, ROUNDS = 8 };

static sigjmp_buf landing;
static Class base;
static id receivers[CLASSES];
static SEL selectors[SELECTORS];
static volatile long expected;
static volatile unsigned sent;

static long one(void) { return 1; }
static long two(void) { return 2; }
static void jump_out(int signal) { siglongjmp(landing, signal); }

static void send_the_rest(void) {
    for (; sent < CLASSES * SELECTORS; sent++) {
        long (*send)(id, SEL) = (void *)objc_msgSend;
        CHECK_EQ(send(receivers[sent % CLASSES], selectors[sent / CLASSES]), expected);
    }
}

static void mask_alarms(int how) {
    sigset_t alarm;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    pthread_sigmask(how, &alarm, NULL);
}

// Each send misses the cache, so most jumps leave one that is writing there.
static void send_all_amid_jumps(void) {
    static volatile unsigned sent_before, microseconds;
    sent = 0, sent_before = -1;
    sigsetjmp(landing, true);
    // A slow machine needs longer to get anywhere.
    microseconds = sent == sent_before ? 2 * microseconds : 20 + sent % 30;
    sent_before = sent;
    struct itimerval timer = {{0, 0}, {microseconds / 1000000, microseconds % 1000000}};
    CHECK_EQ(setitimer(ITIMER_REAL, &timer, NULL), 0);
    send_the_rest();
    // In this order, so that no alarm stays pending, to jump later into a frame that has ended.
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
    mask_alarms(SIG_BLOCK);
}

static void take_alarms_and_send(void) {
    signal(SIGALRM, jump_out);
    mask_alarms(SIG_UNBLOCK);
    send_all_amid_jumps();
}

static void on_this_thread(void (*body)(void)) { body(); }

static void change_methods_after_jumps(void (*run)(void (*)(void))) {
    mask_alarms(SIG_BLOCK);
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < CLASSES; i++) {
            char name[32];
            snprintf(name, sizeof name, "Rule%d", i);
            Class class = objc_allocateClassPair(base, name, 0);
            objc_registerClassPair(class);
            receivers[i] = [class new];
        }
        for (int i = 0; i < SELECTORS; i++) class_replaceMethod(base, selectors[i], (IMP)one, "q@:");
        expected = 1;
        run(take_alarms_and_send);
        // A class that had cached a method unbeknown to its name's list would keep the old one.
        for (int i = 0; i < SELECTORS; i++) class_replaceMethod(base, selectors[i], (IMP)two, "q@:");
        expected = 2, sent = 0;
        send_the_rest();
        for (int i = 0; i < CLASSES; i++) {
            Class class = object_getClass(receivers[i]);
            objc_release(receivers[i]);
            objc_disposeClassPair(class);
        }
    }
}

static void on_the_only_thread(void) { change_methods_after_jumps(on_this_thread); }
static void on_threads_that_end(void) { change_methods_after_jumps(on_another_thread); }

@interface Evasive : Tracked
@end
@interface Evasive (Resolved)
- (long)answer;
@end
@implementation Evasive
+ (BOOL)resolveInstanceMethod:(SEL)selector {
    static int questions;
    if (++questions < 3) siglongjmp(landing, 1);
    return class_addMethod(self, selector, (IMP)two, "q@:");
}
@end

__attribute__((noinline)) static void ask_from_further_down(Evasive *evasive) {
    CHECK_EQ([evasive answer], 2);
}

static void jump_out_of_a_resolver(void) {
    static Evasive *evasive;
    evasive = [Evasive new];
    if (sigsetjmp(landing, false)) ask_from_further_down(evasive);
    CHECK_EQ([evasive answer], 2);
    objc_release(evasive);
}

int main(void) {
    base = objc_allocateClassPair([Tracked class], "Rule", 0);
    for (int i = 0; i < SELECTORS; i++) {
        char name[32];
        snprintf(name, sizeof name, "step%d", i);
        class_addMethod(base, selectors[i] = sel_registerName(name), (IMP)one, "q@:");
    }
    objc_registerClassPair(base);
    CHECK_EXITED(run_in_child(on_the_only_thread), 0);
    CHECK_EXITED(run_in_child(on_threads_that_end), 0);
    jump_out_of_a_resolver();
}
