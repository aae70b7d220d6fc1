// Leaks whose cause is named: a getter that ends in its retain, a replaced dealloc, and an exception.
// uses: base
// with: parts/loses_a_local.arc.m
// checks: own
// On aarch64, clang 14 would send through a pointer, which hides the function behind a tail call.
// cflags: -Xclang -fobjc-dispatch-method=non-legacy
#include "parts/leaks.h"
#include <objc/NSObject.h>
#include <objc/runtime.h>

void load_entries(bool throws);

@interface Book : NSObject {
    id _title;
}
@end

@implementation Book
- (id)init {
    _title = [NSObject new];
    return self;
}
- (id)title {
#line 100
    return [_title retain];
}
- (void)dealloc {
    [_title release];
    [super dealloc];
}
@end

OWN_FRAME static void getter(void) {
    for (int i = 0; i < 5; i++) {
        Book *book = [Book new];
        [book title];
        [book release];
    }
}

static IMP original;
static bool calls_original;

#line 200
static void logged_dealloc(id self, SEL selector) { if (calls_original) ((void (*)(id, SEL))original)(self, selector); }

OWN_FRAME static void replaced_dealloc(void) {
    original = class_replaceMethod([Book class], sel_registerName("dealloc"), (IMP)logged_dealloc, "v@:");
    for (int i = 0; i < 5; i++) [[Book new] release];
}

static void exception(void) { load_entries(true); }

static void correct(void) {
    calls_original = true;
    replaced_dealloc();
    load_entries(false);
}

int main(int argc, char **argv) {
    PLAY_IF_NAMED(getter);
    PLAY_IF_NAMED(replaced_dealloc);
    PLAY_IF_NAMED(exception);
    PLAY_IF_NAMED(correct);

    CHECK_WARNING(getter, "at -[Book title] leak_causes.m:100", "That getter retains");
    CHECK_WARNING(replaced_dealloc, "at logged_dealloc leak_causes.m:200", "original implementation");
    CHECK_WARNING(exception, "An exception passed through", "load loses_a_local.arc.m:", "-fobjc-arc-exceptions");
    CHECK_SILENT(correct);
}
