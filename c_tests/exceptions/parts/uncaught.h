// An exception that nothing catches goes to the handler, and then ends the process with a report.
#include "tracked.h"
#include <objc/hooks.h>
#include <objc/objc-exception.h>
#include <objc/objc-internal.h>
#include <pthread.h>

@interface Described : Tracked
@end
@implementation Described
- (id)description {
    return self;
}
- (const char *)UTF8String {
    return "the disk is full";
}
@end

@interface Evasive : Tracked
@end
@implementation Evasive
- (id)description {
    @throw self;
}
@end

static void plain(void) { @throw [Tracked new]; }
static void described(void) { @throw [Described new]; }
static void evasive(void) { @throw [Evasive new]; }
static void nothing(void) { @throw (id)nil; }

static void after_finally(void) {
    @try {
        plain();
    } @finally {
        fputs("finally\n", stderr);
    }
}

static void terminate_in_handler(void) {
    @try {
        described();
    } @catch (id thrown) {
        objc_terminate();
    }
}

#ifdef __cplusplus
#include <exception>
static void terminate_elsewhere(void) {
    std::set_terminate([] { arcrt_fatal("objc_terminate called std::terminate"); });
    objc_terminate();
}
#define ELSEWHERE "called std::terminate"
#else
#define terminate_elsewhere objc_terminate
#define ELSEWHERE "no object being handled"
#endif

static void print(id thrown) { fprintf(stderr, "handler got %s\n", object_getClassName(thrown)); }
static void throw_again(id thrown) { @throw thrown; }
static void end_thread(id thrown) { pthread_exit(object_getClass(thrown)); }

static void *throw_on_thread(void *unused) {
    (void)unused;
    objc_autoreleasePoolPush(); // The thread's end pops it.
    @throw objc_autorelease([Described new]);
}

int main(void) {
    CHECK_FATAL(plain, "uncaught exception 0x", "(class Tracked)", "objc_exception_throw");
    CHECK_FATAL(described, "(class Described): the disk is full");
    CHECK_FATAL(evasive, "(class Evasive)");
    CHECK_FATAL(nothing, "uncaught exception nil");
    CHECK_FATAL(after_finally, "finally\n", "(class Tracked)");

    CHECK_FATAL(terminate_in_handler, "(class Described): the disk is full");
    // A sanitizer may bring a C++ library.
    if (!test_mode_is("asan") && !test_mode_is("tsan")) CHECK_FATAL(terminate_elsewhere, ELSEWHERE);

    CHECK_PTR_EQ(objc_setUncaughtExceptionHandler(print), NULL);
    CHECK_PTR_EQ(_objc_unexpected_exception, print);
    CHECK_FATAL(after_finally, "finally\nhandler got Tracked\n", "uncaught exception");

    _objc_unexpected_exception = throw_again;
    CHECK_FATAL(plain, "uncaught exception", "(class Tracked)");

    CHECK_PTR_EQ(objc_setUncaughtExceptionHandler(end_thread), throw_again);
    pthread_t thread;
    void *result;
    CHECK_EQ(pthread_create(&thread, NULL, throw_on_thread, NULL), 0);
    pthread_join(thread, &result);
    CHECK_PTR_EQ(result, [Described class]);
    CHECK_LIVE(0);
}
