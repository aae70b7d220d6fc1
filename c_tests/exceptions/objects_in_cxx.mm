// A thrown object is a real C++ exception.
// with: ../support/tracked.m
// variant: clang-19 abi-2.2 lld
// variant: -fno-pic -no-pie
// cflags: -std=c++17
#include "tracked.h"
#include <cxxabi.h>
#include <exception>
#include <stdexcept>
#include <thread>

@interface Failure : Tracked
@end
@implementation Failure
@end

// Only the exception owns the object once it is in flight.
[[noreturn]] static void throw_failure() {
    struct Owner {
        id object = [Failure new];
        ~Owner() {
            CHECK_EQ(std::uncaught_exceptions(), 1);
            objc_release(object);
        }
    } owner;
    throw owner.object;
}

template <class Body> static char handler_for(Body body) {
    try {
        body();
    } catch (const std::exception &) {
        return 'e';
    } catch (int) {
        return 'n';
    } catch (void *) {
        return 'p';
    } catch (Failure *failure) {
        CHECK_PTR_EQ(object_getClass(failure), [Failure class]);
        return 'f';
    } catch (id) {
        return 'i';
    }
    return 0;
}

template <class Body> static void check_arrival(char expected, Body body) {
    CHECK_EQ(handler_for(body), expected);
    CHECK_EQ(std::uncaught_exceptions(), 0);
    CHECK(!std::current_exception());
}

static void an_exception_pointer_keeps_the_object() {
    std::exception_ptr saved;
    try {
        throw_failure();
    } catch (...) {
        saved = std::current_exception();
    }
    CHECK_LIVE(1);
    auto rethrow = [&] {
        @try {
            std::rethrow_exception(saved);
        } @finally {
            CHECK_LIVE(1);
        }
    };
    std::thread([&] { check_arrival('f', rethrow); }).join();
    check_arrival('f', rethrow);
    saved = nullptr;
    CHECK_LIVE(0);
}

static void cxx_exceptions_survive_objective_c_handlers() {
    try {
        @try {
            @try {
                throw std::runtime_error("a message that is long enough for the heap");
            } @finally {
            }
        } @catch (...) {
            @throw;
        }
    } catch (const std::runtime_error &error) {
        CHECK_STR_EQ(error.what(), "a message that is long enough for the heap");
        CHECK_EQ(std::uncaught_exceptions(), 0);
    }
}

extern "C" void *_ZTVN7gnustep7libobjc22__objc_class_type_infoE[8];

// Clang throws every object as an `id`, so only hand-written code declares another type.
static void throw_declared_as_tracked(id object) {
    static const void *type[] = {&_ZTVN7gnustep7libobjc22__objc_class_type_infoE[2], "Tracked"};
    id *value = (id *)abi::__cxa_allocate_exception(sizeof(id));
    *value = object;
    abi::__cxa_throw(value, (std::type_info *)type, nullptr);
}

static void the_declared_type_can_decide() {
    id object = [Failure new];
    auto catches_failure = [&] {
        try {
            throw_declared_as_tracked(object);
        } catch (Failure *) {
            return true;
        } catch (Tracked *) {
        }
        return false;
    };
    CHECK(catches_failure());
    CHECK_EQ(objc_set_apple_compatible_objcxx_exceptions(0), 1);
    CHECK(!catches_failure());
    check_arrival('f', throw_failure);
    CHECK_EQ(objc_set_apple_compatible_objcxx_exceptions(1), 0);
    objc_release(object);
}

int main() {
    check_arrival('f', throw_failure);
    check_arrival('i', [] { throw (id)nil; });
    check_arrival('n', [] { throw 3; });
    check_arrival('f', [] {
        try {
            throw_failure();
        } catch (...) {
            throw;
        }
    });
    CHECK_LIVE(0);
    an_exception_pointer_keeps_the_object();
    cxx_exceptions_survive_objective_c_handlers();
    the_declared_type_can_decide();
    CHECK_LIVE(0);
}
