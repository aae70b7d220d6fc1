#include "Support.h"

#include <stdio.h>
#include <stdlib.h>

enum { REPORT_SIZE = 1024 };

bool base_claim_tag(uint16_t tag, Class aClass) {
    if (!_objc_taggedPointersEnabled() || _objc_getClassForTag(tag) != Nil) return false;
    _objc_registerTaggedPointerClass(tag, aClass);
    return true;
}

void base_fail(const char *format, ...) {
    char message[REPORT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    arcrt_fatal(message);
}

void base_fail_in_method(Misuse misuse, id self, SEL selector, const char *format, ...) {
    char cause[REPORT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    Class class = object_getClass(self);
    char report[2 * REPORT_SIZE];
    snprintf(report, sizeof report, "%c[%s %s]: %s", class_isMetaClass(class) ? '+' : '-',
             class_getName(class), sel_getName(selector), cause);
    if (arcrt_base_misuse_handler) arcrt_base_misuse_handler(misuse, report);
    base_fail("%s", report);
}

void *base_reallocate(void *memory, size_t count, size_t size) {
    void *resized = reallocarray(memory, count, size);
    if (!resized) base_fail("out of memory: cannot allocate %zu items of %zu bytes", count, size);
    return resized;
}
