// NSCopyObject, when the library's definition comes before the runtime's.
// library: parts/foundation_shared_segment.m
// plugin: parts/copier.m
// cflags: -fobjc-weak
// variant: -Wl,-z,now -Wl,--hash-style=sysv
// variant: bfd -fno-plt
// variant: -fno-pie -no-pie
#include "parts/habits.h"
#include "parts/isa.h"

#include <dlfcn.h>
#include <objc/objc-internal.h>

@interface Cell : MockObject {
@public
    long number;
    id strong;
    __weak id delegate, peers[2];
}
@end
@implementation Cell
@end

static id copy_in_program(id object) { return NSCopyObject(object, 0, NULL); }

static id (*const volatile stored_function)(id, size_t, void *) = NSCopyObject;
static id copy_through_pointer(id object) { return stored_function(object, 0, NULL); }

static void ivars_and_extra_bytes_are_copied(void) {
    Cell *cell = class_createInstance(objc_getClass("Cell"), 6);
    cell->number = 42;
    cell->strong = [MockObject new];
    strcpy(object_getIndexedIvars(cell), "extra");

    Cell *copy = NSCopyObject(cell, 6, NULL);
    CHECK_EQ(copy->number, 42);
    CHECK_PTR_EQ(copy->strong, cell->strong);
    CHECK_EQ(object_getRetainCount_np(cell->strong), 1);
    CHECK_STR_EQ(object_getIndexedIvars(copy), "extra");
    CHECK_PTR_EQ(mock_last_recorded(), copy);
    [cell->strong release];
    [cell release];
    [copy release];
}

static void weak_ivars_of_a_copy_are_cleared(void) {
    Cell *cell = [Cell new];
    id delegate = [MockObject new];
    Cell *copy;
    @autoreleasepool {
        cell->delegate = cell->peers[1] = delegate;
        copy = [cell copy];
        [cell release];
        CHECK(copy->delegate == delegate && copy->peers[1] == delegate);
    }
    [delegate release];
    CHECK(!copy->delegate && !copy->peers[1]);
    [copy release];
}

static long seven(id self, SEL _cmd) { return (void)self, (void)_cmd, 7; }

static void a_copy_lacks_the_private_methods(void) {
    id observed = [MockObject new];
    SEL selector = sel_registerName("seven");
    CHECK(object_addMethod_np(observed, selector, (IMP)(void *)seven, "q16@0:8"));
    id copy = [observed copy];
    [observed release];
    CHECK_PTR_EQ(first_word(copy) & objc_debug_isa_class_mask, objc_getClass("MockObject"));
    [copy release];
}

int main(void) {
    id ordinary = [MockObject new];
    CHECK_EQ(has_packed_isa(ordinary), !test_mode_is("raw-isa"));
    [ordinary release];

    check_copy_starts_afresh(copy_in_library);
    check_copy_starts_afresh(copy_in_program);
    check_copy_starts_afresh(copy_through_pointer);

    void *plugin = dlopen("libcopier.so", RTLD_NOW);
    CHECK_MSG(plugin, "%s", dlerror());
    check_copy_starts_afresh((id(*)(id))dlsym(plugin, "copy_in_plugin"));

    ivars_and_extra_bytes_are_copied();
    weak_ivars_of_a_copy_are_cleared();
    a_copy_lacks_the_private_methods();
    CHECK_PTR_EQ(NSCopyObject(nil, 0, NULL), nil);
    CHECK_PTR_EQ(NSCopyObject((id)0x14, 0, NULL), 0x14);
}
