// An Objective-C library that pauses while the dynamic linker is relocating it.
// ldflags: -Wl,-z,now
#include <objc/runtime.h>
#include <unistd.h>

static SEL selector(void) { return @selector(inSlowPlugin); }

__attribute__((used)) static SEL (*choose_slowly(void))(void) {
    usleep(300 * 1000);
    return selector;
}

static SEL chosen(void) __attribute__((ifunc("choose_slowly")));

SEL selector_in_plugin(void) { return chosen(); }
