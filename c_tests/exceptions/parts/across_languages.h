// Exceptions cross between Objective-C and C++ in both directions. The includer supplies the calls
// of cxx_side.h.
#include "box.h"

static Class box_class(int64_t exception_class) {
    (void)exception_class;
    return [Box class];
}

static int steps;

static void throw_object(void) { @throw objc_autorelease([Tracked new]); }

static void pass_value_on(void) {
    @try {
        @try {
            cxx_throw();
        } @catch (id e) {
            FAIL("a C++ value is no object");
        } @finally {
            steps++;
        }
    } @catch (...) {
        steps++;
        @throw;
    }
}

static void swallow_value_in_a_handler(void) {
    @try {
        throw_object();
    } @catch (id e) {
        @try {
            cxx_throw();
        } @catch (...) {
            CHECK_EQ(cxx_live_values(), 1);
        }
        CHECK_EQ(cxx_live_values(), 0);
        @throw;
    }
}

static void box_value(void) {
    @try {
        cxx_throw();
    } @catch (Box *box) {
        CHECK_PTR_EQ(object_getClass(box), [Box class]);
        CHECK_EQ(cxx_in_flight(), 0);
    }
}

static void box_and_rethrow_value(void) {
    @try {
        cxx_throw();
    } @catch (Box *box) {
        [box rethrow];
    }
}

static void check_arrival(void (*body)(void), char expected) {
    @autoreleasepool {
        CHECK_EQ(cxx_catch(body), expected);
    }
    CHECK_EQ(cxx_in_flight(), 0);
    CHECK_EQ(cxx_live_values(), 0);
    CHECK_LIVE(0);
}

static void check_both_directions(void) {
    check_arrival(throw_object, 'o');
    check_arrival(pass_value_on, 'v');
    CHECK_EQ(steps, 2);
    check_arrival(swallow_value_in_a_handler, 'o');
    _objc_class_for_boxing_foreign_exception = box_class;
    check_arrival(pass_value_on, 'v');
    check_arrival(box_value, 0);
    check_arrival(box_and_rethrow_value, 'v');
}
