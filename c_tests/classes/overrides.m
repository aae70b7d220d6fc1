// Which classes have their counting and allocation methods sent, and which are short-cut.
#include <objc/objc-arc.h>
#include <objc/objc-internal.h>
#include <objc/runtime.h>
#include "test.h"

static int retains, allocs, autoreleases;

__attribute__((objc_root_class))
@interface Marked {
    Class isa;
}
@end
@implementation Marked
+ (void)_TrivialAllocInit {}
+ (id)alloc { return allocs++, class_createInstance(self, 0); }
+ (id)retain { return retains++, self; }
- (void)_ARCCompliantRetainRelease {}
- (id)retain { return retains++, _objc_rootRetain(self); }
- (void)release { _objc_rootRelease(self); }
- (id)autorelease { return objc_autorelease(self); }
- (void)dealloc { object_dispose(self); }
@end

#define SUBCLASS(name, superclass, ...) \
    @interface name : superclass        \
    @end                                \
    @implementation name                \
    __VA_ARGS__                         \
    @end

SUBCLASS(Plain, Marked, -(void)unrelated {})
SUBCLASS(Counts, Marked, -(unsigned long)retainCount { return 1; })
SUBCLASS(InheritsCounts, Counts)
SUBCLASS(Allocates, Marked, +(id)allocWithZone : (void *)zone { return zone; })
SUBCLASS(Later, Marked)
SUBCLASS(BelowLater, Later)
SUBCLASS(Autoreleases, Marked, -(id)autorelease { return autoreleases++, [super autorelease]; })
SUBCLASS(BelowAutoreleases, Autoreleases, -(id)autorelease { return [super autorelease]; })

static bool is_sent_retain(const char *name) {
    id object = class_createInstance(objc_getClass(name), 0);
    retains = 0;
    objc_release(objc_retain(object));
    objc_release(object);
    return retains;
}

static bool is_sent_alloc(const char *name) {
    objc_release(objc_alloc(objc_getClass(name)));
    allocs = 0;
    objc_release(objc_alloc(objc_getClass(name)));
    return allocs;
}

int main(void) {
    CHECK(!is_sent_retain("Plain") && is_sent_retain("Counts") && is_sent_retain("InheritsCounts"));
    CHECK(!is_sent_alloc("Plain") && is_sent_alloc("Allocates") && !is_sent_retain("Allocates"));
    retains = 0;
    objc_retain((id)objc_getClass("Counts"));
    CHECK_EQ(retains, 0);

    Class marked = objc_getClass("Marked"), later = objc_getClass("Later");
    Method retain = class_getInstanceMethod(marked, @selector(retain));
    class_addMethod(later, @selector(unrelated), method_getImplementation(retain), "@@:");
    CHECK(!is_sent_retain("BelowLater"));
    class_addMethod(later, @selector(retain), method_getImplementation(retain), "@@:");
    CHECK(is_sent_retain("BelowLater") && !is_sent_retain("Plain"));

    // A class made at run time is judged when it is registered, whatever the order of its methods.
    Class made = objc_allocateClassPair(marked, "Made", 0);
    class_addMethod(made, @selector(retain), method_getImplementation(retain), "@@:");
    class_addMethod(made, @selector(_ARCCompliantRetainRelease), method_getImplementation(retain), "v@:");
    objc_registerClassPair(made);
    CHECK(!is_sent_retain("Made"));

    // An override that ends in objc_autorelease runs once, however it is reached.
    Class autoreleasing = objc_getClass("BelowAutoreleases");
    for (int round = 0; round < 3; round++) {
        autoreleases = 0;
        @autoreleasepool {
            SEL selector = @selector(autorelease);
            ((id (*)(id, SEL))(void *)objc_msgSend)(class_createInstance(autoreleasing, 0), selector);
            ((id (*)(id, SEL))(void *)objc_msgSend)(class_createInstance(objc_getClass("Autoreleases"), 0), selector);
            objc_autorelease(class_createInstance(autoreleasing, 0));
            CHECK(class_getMethodImplementation(autoreleasing, selector) ==
                  method_getImplementation(class_getInstanceMethod(autoreleasing, selector)));
        }
        CHECK_EQ(autoreleases, 3);
    }

    method_setImplementation(retain, method_getImplementation(retain));
    CHECK(is_sent_retain("Plain"));
    Method alloc = class_getClassMethod(marked, @selector(alloc));
    method_setImplementation(alloc, method_getImplementation(alloc));
    CHECK(is_sent_alloc("Plain"));
}
