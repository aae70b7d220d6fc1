// With the ordinary library, a correct threaded program is silent under ThreadSanitizer,
// AddressSanitizer and valgrind, and a wrong one is not.
// uses: base
// variant: clang-19 -fsanitize=thread
// variant: clang-19 -fsanitize=address
// timeout: 240
// skip: raw-isa asan tsan valgrind checked qemu (it brings its own checkers)
#include "test.h"
#include <objc/NSObject.h>
#include <objc/runtime.h>
#include <pthread.h>

enum { THREADS = 3, ROUNDS = 150 };

typedef struct {
    long a, b, c;
} Triple;

// Each thread writes its own mark with no lock, and whichever lets go last reads them all.
@interface Parcel : NSObject {
  @public
    int marks[THREADS];
    int contents;
}
@end

static _Atomic long marks_seen;

@implementation Parcel
- (void)dealloc {
    for (int i = 0; i < THREADS; i++) marks_seen += marks[i], marks[i] = 0;
}
@end

static int configured;

@interface Lazy : NSObject
@end

@implementation Lazy
+ (void)initialize {
    configured = 7;
}
+ (int)setting {
    return configured;
}
@end

@interface Depot : NSObject
@property(atomic, strong) Parcel *latest;
@property(atomic, weak) Parcel *watched;
@property(atomic, copy) int (^action)(void);
@property(atomic) Triple triple;
@end

@implementation Depot
@end

static Depot *depot;
static long under_lock;
static char key;

static void touch(Parcel *parcel, int thread) {
    if (!parcel) return;
    CHECK_EQ(parcel->contents, 42);
    parcel->marks[thread] = 1;
}

static void *work(void *argument) {
    int thread = (int)(intptr_t)argument;
    CHECK_EQ([Lazy setting], 7);
    for (int round = 0; round < ROUNDS; round++) {
        @autoreleasepool {
            Parcel *parcel = [Parcel new];
            parcel->contents = 42;
            __block int shared = 42;
            depot.latest = depot.watched = parcel;
            depot.action = ^{ return parcel->contents + shared; };
            depot.triple = (Triple){round, round, round};
            objc_setAssociatedObject(depot, &key, parcel, OBJC_ASSOCIATION_RETAIN);
            sched_yield();
            touch(depot.latest, thread);
            touch(depot.watched, thread);
            touch(objc_getAssociatedObject(depot, &key), thread);
            CHECK_EQ(depot.action(), 84);
            Triple triple = depot.triple;
            CHECK_EQ(triple.a, triple.c);
            @synchronized(depot) {
                under_lock++;
            }
            @try {
                @throw parcel;
            } @catch (Parcel *caught) {
                touch(caught, thread);
            }
        }
    }
    return NULL;
}

static void run_threads(void *(*body)(void *)) {
    pthread_t threads[THREADS];
    for (intptr_t i = 0; i < THREADS; i++) CHECK_EQ(pthread_create(&threads[i], NULL, body, (void *)i), 0);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
}

static void *count_without_the_lock(void *unused) {
    under_lock++;
    return unused;
}

static void misbehave(void) {
    run_threads(count_without_the_lock);
    static Parcel *volatile owner;
    __unsafe_unretained Parcel *dead = owner = [Parcel new];
    owner = nil;
    *(volatile int *)&dead->contents = 1;
}

static Outcome run_checked(const char *mode) {
#if __has_feature(thread_sanitizer) || __has_feature(address_sanitizer)
    return run_self(mode, "ASAN_OPTIONS=exitcode=66", NULL);
#else
    return run_program((const char *[]){"valgrind", "--quiet", "--leak-check=full", "--error-exitcode=66",
                                        test_variable("TEST_PROGRAM"), mode, NULL},
                       NULL);
#endif
}

int main(int argc, char **argv) {
    if (argc == 1) {
        Outcome correct = run_checked("correct");
        CHECK_EXITED(correct, 0);
        CHECK_STR_EQ(correct.err, "");
        CHECK_EXITED(run_checked("wrong"), 66);
        // The outcomes' strings are never freed, and LeakSanitizer watches this process too.
        _exit(0);
    } else if (strcmp(argv[1], "wrong") == 0) {
        misbehave();
    } else {
        depot = [Depot new];
        run_threads(work);
        depot = nil;
        CHECK_EQ(under_lock, THREADS * ROUNDS);
        CHECK(marks_seen >= THREADS * ROUNDS);
    }
}
