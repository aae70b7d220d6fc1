// Needs the library, but names none of its symbols.
#include <arcrt/Base.h>

int main(int argc, char **argv) {
    (void)argv;
    int (^block)(void) = [^{ return argc; } copy];
    const char *names[] = {"NSAutoreleasePool", "NSDate", "NSMutableString", "NSNumber"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (!objc_getClass(names[i])) return 1;
    }
    return [@"short" length] == 5 && block() == 1 ? 0 : 1;
}
