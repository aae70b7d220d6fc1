// What @try, @catch and @finally must do in Objective-C and Objective-C++ alike.
#include "tracked.h"

@interface Failure : Tracked
@end
@implementation Failure
@end

@interface Timeout : Failure
@end
@implementation Timeout
@end

@interface Unrelated : Tracked
@end
@implementation Unrelated
@end

static char trace[64];
static void note(char step) { trace[strlen(trace)] = step; }
static void note_cleanup(char *step) { note(*step); }

#define CHECK_TRACE(expected) \
    do { CHECK_STR_EQ(trace, expected); memset(trace, 0, sizeof trace); CHECK_LIVE(0); } while (0)

// The pool is popped while the exception is in flight, so only the exception keeps the object.
__attribute__((noinline)) static void throw_new(Class cls) {
    void *pool = objc_autoreleasePoolPush();
    @try {
        @throw objc_autorelease([cls new]);
    } @finally {
        objc_autoreleasePoolPop(pool);
    }
}

static void first_suitable_handler_wins(void) {
    @try {
        throw_new([Timeout class]);
    } @catch (Unrelated *e) {
        note('u');
    } @catch (Failure *e) {
        CHECK_PTR_EQ(object_getClass(e), [Timeout class]);
        CHECK_LIVE(1);
        note('f');
    } @catch (id e) {
        note('i');
    }
    CHECK_TRACE("f");
}

static void cleanups_run_beside_handlers_that_do_not_suit(void) {
    @try {
        __attribute__((cleanup(note_cleanup), unused)) char outer = 'b';
        @try {
            __attribute__((cleanup(note_cleanup), unused)) char inner = 'a';
            throw_new([Failure class]);
        } @catch (Timeout *e) {
            note('t');
        }
    } @catch (id e) {
        note('c');
    }
    CHECK_TRACE("abc");
}

__attribute__((noinline)) static void pass_through(int depth) {
    @try {
        @try {
            depth ? pass_through(depth - 1) : throw_new([Failure class]);
        } @catch (Failure *e) {
            note('r');
            @throw;
        } @finally {
            note('f');
        }
    } @catch (...) {
        note('.');
        @throw;
    }
}

static void rethrowing_keeps_the_object(void) {
    @try {
        pass_through(1);
    } @catch (Failure *e) {
        CHECK_LIVE(1);
        note('!');
    }
    CHECK_TRACE("rf.rf.!");
}

static void handlers_nest(void) {
    @try {
        throw_new([Failure class]);
    } @catch (Failure *outer) {
        @try {
            throw_new([Unrelated class]);
        } @catch (Unrelated *inner) {
            CHECK_LIVE(2);
        }
        for (int i = 0; i < 2; i++) {
            @try {
                @throw;
            } @catch (id again) {
                CHECK_PTR_EQ(again, outer);
                note('a');
            }
        }
        CHECK_LIVE(1);
    }
    CHECK_TRACE("aa");
}

static void a_new_exception_replaces_the_old(void) {
    @try {
        @try {
            throw_new([Failure class]);
        } @catch (Failure *e) {
            throw_new([Timeout class]);
        } @finally {
            throw_new([Unrelated class]);
        }
    } @catch (Unrelated *e) {
        CHECK_LIVE(1);
        note('u');
    }
    CHECK_TRACE("u");
}

static int return_from_finally(void) {
    @try {
        throw_new([Failure class]);
    } @finally {
        return 7;
    }
}

static char kind_of_handler_for(id thrown) {
    @try {
        @throw thrown;
    } @catch (Unrelated *e) {
        CHECK_PTR_EQ(e, thrown);
        return 'u';
    } @catch (Failure *e) {
        return 'f';
    } @catch (id e) {
        CHECK_PTR_EQ(e, thrown);
        return 'i';
    }
}

static void anything_can_be_thrown(void) {
    CHECK(objc_registerSmallObjectClass_np([Unrelated class], 1));
    note(kind_of_handler_for(nil));
    note(kind_of_handler_for((id)(uintptr_t)0x1231));
    note(kind_of_handler_for((id)(uintptr_t)0x1232));
    note(kind_of_handler_for((id)[Failure class]));
    note(kind_of_handler_for((id) ^{}));
    CHECK_TRACE("iuiii");
}

static void a_handler_may_destroy_the_object(void) {
    @try {
        @throw [Failure new];
    } @catch (Failure *e) {
        [e dealloc];
    }
    CHECK_LIVE(0);
}

int main(void) {
    first_suitable_handler_wins();
    cleanups_run_beside_handlers_that_do_not_suit();
    rethrowing_keeps_the_object();
    handlers_nest();
    a_new_exception_replaces_the_old();
    CHECK_EQ(return_from_finally(), 7);
    CHECK_LIVE(0);
    anything_can_be_thrown();
    a_handler_may_destroy_the_object();
}
