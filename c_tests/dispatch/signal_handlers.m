// A signal handler may send an existing method to an initialised class, also for the first time,
// whatever the thread that it interrupted was doing. That of a lone thread may also fork.
// with: ../support/tracked.m
// variant: -fobjc-legacy-dispatch
// skip: asan tsan valgrind checked (they replace malloc)
// skip: debug (it would take the interrupted lock for one of the handler's)
#include "tracked.h"
#include <objc/hooks.h>
#include <objc/message.h>
#include <pthread.h>
#include <sys/time.h>

enum { SELECTORS = 400, CLASSES = 20, SIGNALS = 2000 };

static SEL selectors[SELECTORS];
static id receivers[CLASSES];
static __thread volatile sig_atomic_t is_in_handler;
static volatile sig_atomic_t handled;

void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);

static void refuse_in_handler(void) {
    if (is_in_handler) is_in_handler = false, FAIL("a send in a signal handler allocated");
}
void *malloc(size_t size) { return refuse_in_handler(), __libc_malloc(size); }
void *calloc(size_t count, size_t size) { return refuse_in_handler(), __libc_calloc(count, size); }
void *realloc(void *block, size_t size) { return refuse_in_handler(), __libc_realloc(block, size); }

@interface Gauge : Tracked
@end
@implementation Gauge
+ (long)kind { return 1; }
- (long)level { return 2; }
- (long)limit { return 3; }
- (id)retain { return self; }
- (id)autorelease { return self; }
@end

@interface Dial : Gauge
@end
@implementation Dial
- (long)level { return [super level] + 10; }
@end

static long own_name(id self, SEL selector) { return self ? (long)sel_getName(selector) : 0; }
static long same_name(id self, SEL selector) { return own_name(self, selector); }

static void send_numbered(unsigned n) {
    SEL selector = selectors[n % SELECTORS];
    long (*send)(id, SEL) = (void *)objc_msgSend;
    CHECK_PTR_EQ(send(receivers[n / 7 % CLASSES], selector), sel_getName(selector));
}

static bool handler_forks;

static void fork_and_wait(void) {
    int status;
    pid_t child = fork();
    if (child == 0) send_numbered(handled), _exit(0);
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void handler(int signal) {
    int before = errno;
    is_in_handler = true;
    Dial *dial = receivers[handled % CLASSES];
    CHECK([dial level] == 12 && [[dial autorelease] level] == 12 && [object_getClass(dial) kind] == 1);
    send_numbered(handled * signal);
    if (handler_forks && handled % 16 == 0) fork_and_wait();
    is_in_handler = false;
    CHECK_EQ(errno, before);
    handled++;
}

// Holds each of the locks that a send might want, and keeps the caches empty.
static void disturb(unsigned round) {
    Method method = class_getInstanceMethod([Gauge class], selectors[round % SELECTORS]);
    method_setImplementation(method, round % 2 ? (IMP)(void *)own_name : (IMP)(void *)same_name);
    Class passing = objc_allocateClassPair([Gauge class], "Passing", 0);
    class_addMethod(passing, sel_registerName("passing"), (IMP)(void *)own_name, "q@:");
    objc_disposeClassPair(passing);
    if (round % 16 == 0) _objc_flush_caches([Gauge class]);
    send_numbered(round);
    for (int i = 0; i < 50; i++) CHECK_EQ([(Dial *)receivers[i % CLASSES] limit], 3);
}

static void take_signals(void) {
    CHECK(signal(SIGALRM, handler) != SIG_ERR);
    raise(SIGALRM);
    CHECK_EQ(setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL), 0);
    for (unsigned round = 0; handled < SIGNALS; round++) disturb(round);
}

static void *flush_now_and_then(void *unused) {
    while (usleep(100) == 0) _objc_flush_caches([Dial class]);
    return unused;
}

static IMP let_it_run(id receiver, SEL selector, IMP method, int is_return, void *result) {
    return (void)receiver, (void)selector, (void)method, (void)is_return, (void)result, NULL;
}

static void take_signals_beside_a_thread(void) {
    sigset_t all, before;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    CHECK_EQ(pthread_create(&thread, NULL, flush_now_and_then, NULL), 0);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    objc_registerTracingHook(selectors[0], let_it_run);
    take_signals();
}

int main(void) {
    char name[32];
    for (int i = 0; i < SELECTORS; i++) {
        snprintf(name, sizeof name, "reading%d", i);
        class_addMethod([Gauge class], selectors[i] = sel_registerName(name), (IMP)(void *)own_name, "q@:");
    }
    for (int i = 0; i < CLASSES; i++) {
        snprintf(name, sizeof name, "Dial%d", i);
        Class class = objc_allocateClassPair([Dial class], name, 0);
        objc_registerClassPair(class);
        receivers[i] = [class new];
    }
    CHECK_EXITED(run_in_child(take_signals), 0);
    CHECK_EXITED(run_in_child(take_signals_beside_a_thread), 0);
    handler_forks = true;
    CHECK_EXITED(run_in_child(take_signals), 0);
}
