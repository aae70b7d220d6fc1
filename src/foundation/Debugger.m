#include "strings/Strings.h"

#include <stdlib.h>
#include <string.h>

/// What gdb's `po` calls. The text lasts until the next call. It is weak, since a program may have
/// its own.
__attribute__((weak, visibility("default"))) const char *_NSPrintForDebugger(id object) {
    static char *latest;
    if (!object) return "nil";
    if (!class_respondsToSelector(object_getClass(object), @selector(debugDescription))) {
        return object_getClassName(object);
    }
    @autoreleasepool {
        const char *text = [[object debugDescription] UTF8String];
        free(latest);
        latest = text ? strdup(text) : NULL;
    }
    return latest;
}
