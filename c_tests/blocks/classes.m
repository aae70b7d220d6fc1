// Blocks answer messages, before and after a Foundation adopts their classes.
// with: ../support/tracked.m
#include "tracked.h"
#include <Block.h>
#include <objc/blocks_private.h>

@protocol Messages
- (id)copy;
- (id)retain;
- (void)release;
- (id)autorelease;
- (int)answer;
@end

@interface Foundation : Tracked
@end
@implementation Foundation
- (id)retain {
    return objc_retain(self);
}
- (void)release {
    objc_release(self);
}
- (id)autorelease {
    return objc_autorelease(self);
}
- (void)_ARCCompliantRetainRelease {
}
- (int)answer {
    return 42;
}
@end

static void check_messages(void) {
    id object = [Tracked new];
    id<Messages> stack = (id) ^{ return object; }, heap = [stack copy];
    objc_release(object);
    CHECK_STR_EQ(object_getClassName(stack), "_NSConcreteStackBlock");
    CHECK_STR_EQ(object_getClassName(heap), "_NSConcreteMallocBlock");
    CHECK_STR_EQ(object_getClassName((id) ^{}), "_NSConcreteGlobalBlock");
    CHECK_PTR_EQ(class_getSuperclass(object_getClass(heap)), objc_getClass("_NSBlock"));
    @autoreleasepool {
        CHECK_PTR_EQ([[heap retain] autorelease], heap);
        [heap release];
        CHECK_LIVE(1);
    }
    CHECK_LIVE(0);
}

static id copying_retain(id self, SEL selector) {
    (void)selector;
    return _Block_copy(self);
}

// GNUstep Base does this, and its code relies on -retain to copy.
static void a_foundation_may_supply_retain(void) {
    CHECK(class_addMethod(objc_getClass("_NSBlock"), @selector(retain), (IMP)copying_retain, "@@:"));
    id object = [Tracked new];
    id<Messages> stack = (id) ^{ return object; };
    CHECK_PTR_EQ(objc_retain(stack), stack);
    id heap = ((id(*)(id, SEL))objc_msg_lookup(stack, @selector(retain)))(stack, @selector(retain));
    CHECK(heap != stack);
    objc_release(object);
    objc_release(heap);
    CHECK_LIVE(0);
}

int main(void) {
    check_messages();
    CHECK(!objc_create_block_classes_as_subclasses_of(Nil));
    CHECK(objc_create_block_classes_as_subclasses_of([Foundation class]));
    CHECK(!objc_create_block_classes_as_subclasses_of([Tracked class]));
    CHECK_PTR_EQ(class_getSuperclass(objc_getClass("_NSBlock")), [Foundation class]);
    CHECK_EQ([(id<Messages>)^{} answer], 42);
    CHECK_PTR_EQ([object_getClass((id) ^{}) class], &_NSConcreteGlobalBlock);
    check_messages();
    a_foundation_may_supply_retain();
    check_messages();
}
