// Ivar access and object_copy honour the ownership that the compiler recorded.
// uses: base
// variant: clang-19 abi-2.2
#include "test.h"
#include <objc/NSObject.h>
#include <objc/objc-internal.h>
#include <objc/runtime.h>

// Volatile, since the optimiser assumes that a release leaves a static variable alone.
static volatile int deaths;

@interface Item : NSObject
@end
@implementation Item
- (void)dealloc {
    deaths++;
}
@end

@interface Holder : NSObject {
  @public
    id strong;
    __weak id weak;
    __unsafe_unretained id unretained;
    id strongs[3];
    __weak id weaks[2];
    long number;
}
@end
@implementation Holder
@end

@interface Derived : Holder {
  @public
    id own;
}
@end
@implementation Derived
@end

static Ivar ivar(const char *name) { return class_getInstanceVariable([Derived class], name); }

static void access_by_ownership(void) {
    const char *names[] = {"number", "strong", "weak", "unretained"};
    for (int i = 0; i < 4; i++) CHECK_EQ(_class_getIvarMemoryManagement([Derived class], ivar(names[i])), i);

    Derived *holder = [Derived new];
    deaths = 0;
    @autoreleasepool {
        Item *item = [Item new];
        object_setIvar(holder, ivar("strong"), item);
        object_setIvarWithStrongDefault(holder, ivar("weak"), item);
        object_setIvarWithStrongDefault(holder, ivar("unretained"), item);
        CHECK(holder->strong == item && holder->weak == item && holder->unretained == item);
        for (int i = 1; i < 4; i++) CHECK(object_getIvar(holder, ivar(names[i])) == item);
    }
    CHECK_EQ(deaths, 0);
    object_setIvar(holder, ivar("strong"), nil);
    CHECK_EQ(deaths, 1);
    CHECK(!holder->weak && !object_getIvar(holder, ivar("weak")));

    @autoreleasepool {
        id items[3] = {nil, [Item new], nil};
        object_setInstanceVariable(holder, "strongs", items);
        object_setInstanceVariable(holder, "weaks", items);
    }
    CHECK(deaths == 1 && holder->weaks[1] == holder->strongs[1]);
    object_setInstanceVariable(holder, "strongs", NULL);
    CHECK(deaths == 2 && !holder->weaks[1]);
}

static void copying(void) {
    static char key;
    Derived *copy;
    Item *watched = [Item new];
    deaths = 0;
    @autoreleasepool {
        Derived *original = [Derived new];
        original->strong = [Item new];
        original->strongs[2] = [Item new];
        original->own = [Item new];
        original->weak = original->weaks[1] = watched;
        original->number = 42;
        objc_setAssociatedObject(original, &key, [Item new], OBJC_ASSOCIATION_RETAIN);
        copy = object_copy(original, 0);
        CHECK(copy != original && [copy class] == [Derived class] && copy->number == 42);
        CHECK(copy->strong == original->strong && copy->weaks[1] == watched);
        CHECK(!objc_getAssociatedObject(copy, &key));
    }
    CHECK_EQ(deaths, 1);
    watched = nil;
    CHECK_EQ(deaths, 2);
    CHECK(!copy->weak && !copy->weaks[1]);
    copy = nil;
    CHECK_EQ(deaths, 5);
}

int main(void) {
    access_by_ownership();
    copying();
}
