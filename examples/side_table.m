// The isa word counts to 255. Beyond that, half of the count moves to a side table.
// uses: base
// skip: raw-isa (a raw isa holds no count)
// stderr: has_sidetable_rc 0, extra_rc 255
// stderr: count: 255 = 255 inline + 0 in the side table
// stderr: has_sidetable_rc 1, extra_rc 128
// stderr: count: 256 = 128 inline + 128 in the side table
// stderr: count: 128 = 0 inline + 128 in the side table
// stderr: has_sidetable_rc 0, extra_rc 127
// stderr: count: 127 = 127 inline + 0 in the side table
#include <arcrt.h>
#include <objc/NSObject.h>

static void show_with_count(id object, NSUInteger count) {
    while ([object retainCount] < count) [object retain];
    while ([object retainCount] > count) [object release];
    arcrt_describe(object);
}

int main(void) {
    NSObject *object = [NSObject new];
    show_with_count(object, 255);
    show_with_count(object, 256);
    show_with_count(object, 128);
    show_with_count(object, 127);
    for (int i = 0; i < 127; i++) [object release];
}
