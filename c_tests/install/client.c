// A user's C program. packaging/check builds it again against each installed copy.
// stdout: the object died
#include <arcrt.h>
#include <stdio.h>

static void dealloc(id self, SEL selector) {
    (void)selector;
    puts("the object died");
    object_dispose(self);
}

int main(void) {
    Class thing = objc_allocateClassPair(Nil, "Thing", 0);
    class_addMethod(thing, sel_registerName("dealloc"), (IMP)(void (*)(void))dealloc, "v@:");
    objc_registerClassPair(thing);

    id weak, object = class_createInstance(thing, 0);
    objc_initWeak(&weak, object);
    objc_release(object);
    return objc_loadWeakRetained(&weak) != nil;
}
