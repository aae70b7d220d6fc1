// Code that takes its own isa for a class gets instances with a plain one, and other code does not.
// library: parts/foundation.m parts/isa_reader.m
// plugin: parts/isa_reading_category.m
// variant: -fno-pie -no-pie -DREADS_ITSELF
// variant: bfd -DREADS_ITSELF
#include "parts/isa.h"
#include "parts/isa_reader.h"
#include "test.h"
#include <dlfcn.h>

@interface Heir : Connector
@end
@implementation Heir
@end

@interface Modern : MockObject
@end
@implementation Modern
#ifdef READS_ITSELF
- (Class)ownIsa { return isa; }
#endif
@end

static void check_reads_its_class(const char *name) {
    Class class = objc_getClass(name);
    Connector *object = [[class new] retain];
    CHECK_PTR_EQ([object ownIsa], class);
    [object release];
    [object release];
}

static void check_stays_packed(const char *name) {
    id object = [objc_getClass(name) new];
    CHECK_EQ(has_packed_isa(object), !test_mode_is("raw-isa"));
    [object release];
}

int main(void) {
    check_reads_its_class("Connector");
    check_reads_its_class("Heir");
#ifdef READS_ITSELF
    check_reads_its_class("Modern");
#else
    check_stays_packed("Modern");
#endif
    check_stays_packed("MockPointerArray");
    CHECK_MSG(dlopen("libisa_reading_category.so", RTLD_NOW), "%s", dlerror());
    check_reads_its_class("MockPointerArray");
    check_stays_packed("MockObject");
}
