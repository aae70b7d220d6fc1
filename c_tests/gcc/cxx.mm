// C++ ivars, and exceptions that cross between the languages.
// gcc: runtime
// with: parts/root.m parts/finally.m
extern "C" {
#include "parts/root.h"
void call_with_handlers(void (*body)(void));
}
#include <objc/objc-exception.h>

struct Member {
    Member() { note("construct"); }
    ~Member() { note("destruct"); }
};

@interface Holder : Root {
    Member member;
}
@end
@implementation Holder
@end

static void throw_object() {
    Member local;
    objc_exception_throw(nil);
}

int main() {
    object_dispose([Holder new]);
    // GCC's runtime leaves them to Base, which allocates for itself.
    CHECK_JOURNAL(test_mode_is("reference") ? "" : "construct destruct ");
    call_with_handlers(throw_object);
    CHECK_JOURNAL("construct destruct catch finally ");
    try {
        call_with_handlers([] { throw 7; });
    } catch (int) {
        note("int");
    }
    CHECK_JOURNAL("finally int ");
    try {
        throw_object();
    } catch (...) {
        note("any");
    }
    CHECK_JOURNAL("construct destruct any ");
}
