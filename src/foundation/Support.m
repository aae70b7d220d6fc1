#include "Support.h"

#include <stdio.h>
#include <stdlib.h>

enum { REPORT_SIZE = 1024 };

bool claim_tag(uint16_t tag, Class aClass) {
    if (!_objc_taggedPointersEnabled() || _objc_getClassForTag(tag) != Nil) return false;
    _objc_registerTaggedPointerClass(tag, aClass);
    return true;
}

void fail_fatally(const char *format, ...) {
    char message[REPORT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    arcrt_fatal(message);
}

void fail_in_method(NSExceptionName name, id self, SEL selector, const char *format, ...) {
    char cause[REPORT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    Class class = object_getClass(self);
    [NSException raise:name
                format:@"%c[%s %s]: %s", class_isMetaClass(class) ? '+' : '-', class_getName(class),
                       sel_getName(selector), cause];
    __builtin_unreachable();
}

void *reallocate(void *memory, size_t count, size_t size) {
    void *resized = reallocarray(memory, count, size);
    if (!resized) {
        fail_fatally("out of memory: cannot allocate %zu items of %zu bytes", count, size);
    }
    return resized;
}
