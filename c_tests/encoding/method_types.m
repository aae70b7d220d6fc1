// The calls that take a method's signature apart.
// stderr: method_getNumberOfArguments: invalid type encoding "v@:{broken"
// stderr: method_copyArgumentType: invalid type encoding
#include "test.h"
#include <objc/encoding.h>
#include <objc/runtime.h>

typedef struct Range { long start, length; } Range;
typedef float Vector __attribute__((vector_size(16)));

__attribute__((objc_root_class))
@interface Sample
@end
@implementation Sample
- (Range)find:(const char *)text into:(out id *)place {
    (void)text, (void)place;
    return (Range){0, 0};
}
- (Vector)vector {
    return (Vector){0};
}
@end

static void expect_copy(char *copy, const char *expected) {
    CHECK_STR_EQ(copy, expected);
    free(copy);
}

int main(void) {
    Class sample = objc_getClass("Sample");
    Method find = class_getInstanceMethod(sample, @selector(find:into:));
    CHECK_EQ(method_getNumberOfArguments(find), 4);
    CHECK_EQ(method_get_number_of_arguments(find), 4);
    expect_copy(method_copyReturnType(find), @encode(Range));
    const char *arguments[] = {"@", ":", "r*", "o^@"};
    for (unsigned i = 0; i < 4; i++) expect_copy(method_copyArgumentType(find, i), arguments[i]);
    CHECK(!method_copyArgumentType(find, 4) && !method_copyArgumentType(find, UINT32_MAX));

    // Buffers are filled as by strncpy.
    char buffer[6] = "xxxxx";
    method_getReturnType(find, buffer, 3);
    CHECK_STR_EQ(buffer, "{Raxx");
    method_getArgumentType(find, 2, buffer, 4);
    CHECK(memcmp(buffer, "r*\0\0x", 5) == 0);
    method_getArgumentType(find, 4, buffer, 4);
    CHECK(memcmp(buffer, "\0\0\0\0x", 5) == 0);
    method_getReturnType(NULL, buffer, 5);
    CHECK_EQ(buffer[4], 0);
    method_getReturnType(find, NULL, 0);

    struct objc_method_description *description = method_getDescription(find);
    CHECK(sel_isEqual(description->name, @selector(find:into:)));
    CHECK_STR_EQ(description->types, method_getTypeEncoding(find));

    Method vector = class_getInstanceMethod(sample, @selector(vector));
    CHECK_EQ(method_getNumberOfArguments(vector), 2);
    expect_copy(method_copyReturnType(vector), "");

    CHECK_EQ(method_getNumberOfArguments(NULL), 0);
    CHECK(!method_copyReturnType(NULL) && !method_copyArgumentType(NULL, 0));
    CHECK(!method_getDescription(NULL));

    CHECK(class_addMethod(sample, @selector(broken), (IMP)(void *)abort, "v@:{broken"));
    Method broken = class_getInstanceMethod(sample, @selector(broken));
    CHECK_EQ(method_getNumberOfArguments(broken), 0);
    CHECK(!method_copyArgumentType(broken, 2));
}
