// cflags: -fsemantic-interposition
#include "foundation.h"

#include <stdlib.h>
#include <string.h>

static id last_recorded;

void GSDebugAllocationAdd(Class class, id object) {
    if (object_getClass(object) == class) last_recorded = object;
}

id mock_last_recorded(void) { return last_recorded; }

__attribute__((noinline)) id NSCopyObject(id object, size_t extra_bytes, void *zone) {
    (void)zone;
    Class class = object_getClass(object);
    id copy = class_createInstance(class, extra_bytes);
    memcpy((void *)copy, (void *)object, class_getInstanceSize(class) + extra_bytes);
    GSDebugAllocationAdd(class, copy);
    return copy;
}

void objc_enumerationMutation(id collection) { @throw collection; }

id mock_keep_block(id block) { return objc_retain(block); }

static int walks;

__attribute__((noinline)) BOOL GSObjCIsKindOf(Class class, Class ancestor) {
    walks++;
    while (class && class != ancestor) class = class_getSuperclass(class);
    return class != Nil;
}

BOOL mock_is_kind_of(Class class, Class ancestor) { return GSObjCIsKindOf(class, ancestor); }

int mock_walks(void) { return walks; }

Class mock_class_of_stack_instance(Class class, size_t garbage) {
    size_t buffer[4] = {garbage};
    object_setClass((id)buffer, class);
    return object_getClass((id)buffer);
}

@implementation MockObject
+ (id)new { return class_createInstance(self, 0); }
- (void)_ARCCompliantRetainRelease {}
- (id)retain { return objc_retain_fast_np(self); }
- (void)release { if (objc_release_fast_no_destroy_np(self)) [self dealloc]; }
- (id)autorelease { return objc_autorelease(self); }
- (void)dealloc { object_dispose(self); }
- (id)copy { return NSCopyObject(self, 0, NULL); }
@end

@implementation MockPointerArray
// Always moves, where realloc only might.
- (id *)newSlot {
    id *moved = calloc(count + 1, sizeof(id));
    if (count) memcpy(moved, slots, count * sizeof(id));
    free(slots);
    slots = moved;
    return &slots[count++];
}
- (void)add:(id)object { objc_storeWeak([self newSlot], object); }
- (void)addByInitialising:(id)object { objc_initWeak([self newSlot], object); }
- (id)retainedObjectAt:(size_t)index { return objc_loadWeakRetained(&slots[index]); }
- (void)dealloc {
    for (size_t i = 0; i < count; i++) objc_storeWeak(&slots[i], nil);
    free(slots);
    [super dealloc];
}
@end
