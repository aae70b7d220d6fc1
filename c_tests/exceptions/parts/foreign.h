// Another language's exception passes @catch (id) by, and is destroyed exactly once.
#include "tracked.h"
#include <unwind.h>

static int destroyed;

static void destroy(_Unwind_Reason_Code reason, struct _Unwind_Exception *exception) {
    CHECK_EQ(reason, _URC_FOREIGN_EXCEPTION_CAUGHT);
    free(exception);
    destroyed++;
}

enum { FOREIGN_CLASS = 0x54455354 };

__attribute__((noinline)) static void throw_foreign(void) {
    struct _Unwind_Exception *exception = (struct _Unwind_Exception *)calloc(1, sizeof *exception);
    exception->exception_class = FOREIGN_CLASS;
    exception->exception_cleanup = destroy;
    _Unwind_RaiseException(exception);
    FAIL("nothing caught the foreign exception");
}

static void check_passing_through(void) {
    int steps = 0;
    destroyed = 0;
    @try {
        @try {
            @try {
                throw_foreign();
            } @catch (id e) {
                FAIL("it is no object");
            } @finally {
                steps++;
            }
        } @catch (...) {
            steps++;
            @throw;
        }
    } @catch (...) {
        CHECK_EQ(destroyed, 0);
        steps++;
    }
    CHECK_EQ(steps, 3);
    CHECK_EQ(destroyed, 1);
}

static void uncaught_after_finally(void) {
    @try {
        throw_foreign();
    } @finally {
    }
}
