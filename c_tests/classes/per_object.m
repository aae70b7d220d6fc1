// Methods of a single object, and clones.
// with: ../support/tracked.m
#include "tracked.h"
#include "test.h"

static int deaths;

@interface Thing : Tracked
@end
@implementation Thing
- (long)answer { return 1; }
- (void)dealloc {
    deaths++;
    [super dealloc];
}
@end

static long two(void) { return 2; }
static long three(void) { return 3; }

int main(void) {
    // The class can be disposed of only if no hidden subclass is left behind.
    Class cls = objc_allocateClassPair([Thing class], "Disposable", 0);
    objc_registerClassPair(cls);
    Thing *special = [cls new], *ordinary = [cls new];
    objc_retain(special);
    CHECK(class_respondsToSelector(*(Class *)special, @selector(answer)));
    CHECK(object_addMethod_np(special, @selector(answer), (IMP)(void *)two, "q@:"));
    CHECK(!object_addMethod_np(special, @selector(answer), (IMP)(void *)three, "q@:"));
    CHECK([special answer] == 2 && [ordinary answer] == 1);
    CHECK(object_getClass(special) == cls && (*(Class **)special)[1] == cls);
    CHECK_EQ(object_getRetainCount_np(special), 2);
    objc_release(special);

    Thing *clone = object_clone_np(special), *grandchild = object_clone_np(clone);
    CHECK(object_getClass(grandchild) == cls && object_getPrototype_np(clone) == special);
    CHECK(!object_getPrototype_np(special) && [grandchild answer] == 2);
    CHECK(object_replaceMethod_np(special, @selector(answer), (IMP)(void *)three, "q@:") == (IMP)(void *)two);
    CHECK_EQ([grandchild answer], 3);
    CHECK(!object_replaceMethod_np(clone, @selector(answer), (IMP)(void *)two, "q@:"));
    CHECK([grandchild answer] == 2 && [special answer] == 3);
    objc_release(special);
    objc_release(clone);
    CHECK_EQ(deaths, 0);
    objc_release(grandchild);
    CHECK_EQ(deaths, 3);

    CHECK(object_addMethod_np(ordinary, @selector(answer), (IMP)(void *)two, "q@:"));
    Class before = object_setClass(ordinary, [Thing class]);
    CHECK_EQ([ordinary answer], 1);
    object_setClass(ordinary, before);
    CHECK_EQ([ordinary answer], 2);
    object_setClass(ordinary, [Thing class]);
    objc_release(ordinary);

    objc_disposeClassPair(cls);
    CHECK(!objc_getClass("Disposable"));
    CHECK(!object_addMethod_np((id)1, @selector(answer), (IMP)(void *)two, "q@:"));
}
