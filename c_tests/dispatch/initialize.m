// +initialize: its order, other threads, and fork.
// with: ../support/tracked.m
// variant: clang-19 abi-2.2 -DDIRECT_METHODS
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include "tracked.h"
#include "test.h"

#define CLASS(name, superclass, ...) \
    @interface name : superclass     \
    @end                             \
    @implementation name             \
    __VA_ARGS__                      \
    @end

static char order[64];
static sem_t entered, proceed;
static pthread_barrier_t both_inside;
static int prepared;

static void *use(void *name) { return [objc_getClass(name) class]; }

static pthread_t use_on_thread(void *(*body)(void *), const char *name) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, body, (void *)name) == 0);
    return thread;
}

CLASS(A, Tracked, +(void)initialize { strcat(order, class_getName([self class])); })
CLASS(B, A)
CLASS(C, B, +(void)initialize { strcat(order, "c"); } - (void)poke {})

static void superclass_first_and_once(void) {
    Class cls = objc_getClass("C");
    CHECK(class_respondsToSelector(cls, @selector(poke)) && class_getInstanceMethod(cls, @selector(poke)));
    CHECK_STR_EQ(order, "");
    C *object = [C new];
    [object poke];
    objc_release(object);
    CHECK_STR_EQ(order, "ABc");
}

CLASS(Slow, Tracked, +(void)initialize {
    if (self != [Slow class]) return;
    use("BelowSlow");
    sem_post(&entered);
    usleep(100000);
    prepared++;
})
CLASS(BelowSlow, Slow)

static void *use_and_check(void *name) {
    use(name);
    CHECK_EQ(prepared, 1);
    return NULL;
}

// The subclass finishes first, inside its superclass's method, and still must be waited for.
static void others_wait(void) {
    pthread_t threads[4] = {use_on_thread(use, "Slow")};
    sem_wait(&entered);
    for (int i = 1; i < 4; i++) threads[i] = use_on_thread(use_and_check, i % 2 ? "BelowSlow" : "Slow");
    for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
    use_and_check("Slow");
}

static atomic_int mutual_runs;
static void need(const char *other) {
    pthread_barrier_wait(&both_inside);
    use((void *)other);
    mutual_runs++;
}
CLASS(Hen, Tracked, +(void)initialize { need("Egg"); })
CLASS(Egg, Tracked, +(void)initialize { need("Hen"); })

static void mutual_need(void) {
    pthread_barrier_init(&both_inside, NULL, 2);
    pthread_t hen = use_on_thread(use, "Hen"), egg = use_on_thread(use, "Egg");
    pthread_join(hen, NULL);
    pthread_join(egg, NULL);
    CHECK_EQ(mutual_runs, 2);
}

static void use_stuck(void) { use("Stuck"); }
static void use_fresh(void) {
    use("Fresh");
    CHECK_CONTAINS(order, "Fresh");
}
static void use_forker(void) { use("Forker"); }
CLASS(Stuck, Tracked, +(void)initialize {
    sem_post(&entered);
    sem_wait(&proceed);
})
CLASS(Fresh, A)
CLASS(Forker, Tracked, +(void)initialize { CHECK_EXITED(run_in_child(use_forker), 0); })

static void across_fork(void) {
    pthread_t thread = use_on_thread(use, "Stuck");
    sem_wait(&entered);
    CHECK_EXITED(run_in_child(use_fresh), 0);
    CHECK_FATAL(use_stuck, "+[Stuck initialize]", "fork", "objc_initializeAfterForkError");
    use_forker();
    sem_post(&proceed);
    pthread_join(thread, NULL);
}

CLASS(Quitter, Tracked, +(void)initialize { pthread_exit(NULL); })

#ifdef DIRECT_METHODS
CLASS(Direct, A, +(bool)isReady __attribute__((objc_direct)) { return strstr(order, "Direct"); })
#endif

int main(void) {
    sem_init(&entered, 0, 0);
    sem_init(&proceed, 0, 0);
    superclass_first_and_once();
    others_wait();
    mutual_need();
    across_fork();
    pthread_join(use_on_thread(use, "Quitter"), NULL);
    CHECK(use("Quitter"));
#ifdef DIRECT_METHODS
    CHECK([Direct isReady]);
#endif
}
