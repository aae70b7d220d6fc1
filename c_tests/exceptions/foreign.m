// with: ../support/tracked.m
#include "parts/box.h"
#include "parts/foreign.h"

static Class box_class(int64_t exception_class) {
    CHECK_EQ(exception_class, FOREIGN_CLASS);
    return [Box class];
}

static void handlers_of_both_kinds_nest(void) {
    destroyed = 0;
    @try {
        @throw objc_autorelease([Tracked new]);
    } @catch (id e) {
        @try {
            throw_foreign();
        } @catch (...) {
            for (int i = 0; i < 2; i++) {
                @try {
                    @throw;
                } @catch (...) {
                }
            }
            CHECK_EQ(destroyed, 0);
        }
        CHECK_EQ(destroyed, 1);
    }
}

static void box_another(int *unused) {
    (void)unused;
    @try {
        throw_foreign();
    } @catch (Box *box) {
        CHECK_PTR_EQ(object_getClass(box), [Box class]);
    }
}

static void boxes_own_their_exceptions(void) {
    int caught = destroyed = 0;
    @autoreleasepool {
        @try {
            @try {
                __attribute__((cleanup(box_another), unused)) int scope;
                throw_foreign();
            } @catch (Box *first) {
                CHECK_PTR_EQ(object_getClass(first), [Box class]);
                @throw;
            }
        } @catch (id e) {
            FAIL("throwing a box must throw its contents");
        } @catch (...) {
            caught++;
        }
        CHECK_EQ(destroyed, 1);
        CHECK_LIVE(2);
    }
    CHECK_EQ(caught, 1);
    CHECK_EQ(destroyed, 2);
    CHECK_LIVE(0);
}

int main(void) {
    check_passing_through();
    @autoreleasepool {
        handlers_of_both_kinds_nest();
    }
    CHECK_FATAL(uncaught_after_finally, "foreign exception", "TEST");
    _objc_class_for_boxing_foreign_exception = box_class;
    check_passing_through();
    boxes_own_their_exceptions();
}
