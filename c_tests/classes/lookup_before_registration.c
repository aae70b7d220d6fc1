// Looking for a method in a class under construction does not put the class to use.
#include <objc/message.h>
#include <objc/runtime.h>
#include "test.h"

static Class initialized;
static int questions;

static void initialize(Class self) { initialized = self; }
static BOOL resolve(void) { return questions++, NO; }

int main(void) {
    Class root = objc_allocateClassPair(Nil, "Root", 0), meta = object_getClass((id)root);
    class_addMethod(meta, sel_registerName("resolveInstanceMethod:"), (IMP)(void *)resolve, "C@::");
    class_addMethod(meta, sel_registerName("resolveClassMethod:"), (IMP)(void *)resolve, "C@::");
    objc_registerClassPair(root);

    Class cls = objc_allocateClassPair(root, "Unfinished", 0);
    SEL missing = sel_registerName("missing"), selector = sel_registerName("initialize");
    CHECK(!class_getInstanceMethod(cls, missing) && !class_getClassMethod(cls, selector));
    class_addMethod(object_getClass((id)cls), selector, (IMP)(void *)initialize, "v@:");
    objc_registerClassPair(cls);

    questions = 0;
    CHECK(!class_getInstanceMethod(cls, missing));
    CHECK_EQ(questions, 1);
    CHECK_PTR_EQ(initialized, cls);
}
