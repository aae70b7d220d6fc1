// Every call on classes, methods, selectors and ivars takes nil as Apple's does.
#include <objc/runtime.h>
#include "test.h"

static id method(id self, SEL selector, ...) { return selector ? self : nil; }

int main(void) {
    Class cls = objc_allocateClassPair(Nil, "Empty", 0);
    SEL selector = sel_registerName("anything");
    unsigned count = 7;

    CHECK(!object_getClass(nil) && !object_isClass(nil));
    CHECK_STR_EQ(object_getClassName(nil), "nil");
    CHECK_STR_EQ(class_getName(Nil), "nil");
    CHECK(!class_getSuperclass(Nil) && !class_isMetaClass(Nil) && !class_getInstanceSize(Nil));
    CHECK(!class_getVersion(Nil) && !class_setSuperclass(Nil, cls) && !class_setSuperclass(cls, Nil));
    class_setVersion(Nil, 1);

    CHECK(!objc_getClass(NULL) && !objc_lookUpClass(NULL) && !objc_getMetaClass(NULL));
    CHECK(!objc_getMetaClass("Missing") && !objc_allocateClassPair(Nil, NULL, 0));
    CHECK(!class_registerAlias_np(Nil, "Alias") && !class_registerAlias_np(cls, NULL));
    objc_registerClassPair(Nil);
    objc_disposeClassPair(Nil);

    CHECK_STR_EQ(sel_getName(NULL), "<null selector>");
    CHECK(!sel_registerName(NULL) && !sel_getUid(NULL) && !sel_getType_np(NULL));
    CHECK(sel_isEqual(NULL, NULL) && !sel_isEqual(selector, NULL) && !sel_isEqual(NULL, selector));
    CHECK_EQ(sel_copyTypes_np(NULL, NULL, 0), 0);

    CHECK(!class_respondsToSelector(Nil, selector) && !class_respondsToSelector(cls, NULL));
    CHECK(!class_getInstanceMethod(Nil, selector) && !class_getInstanceMethod(cls, NULL));
    CHECK(!class_getClassMethod(Nil, selector) && !class_getMethodImplementation(Nil, selector));
    CHECK(!class_getMethodImplementation(cls, NULL) && !objc_get_slot(Nil, selector));
    CHECK(!class_addMethod(Nil, selector, method, "@@:") && !class_addMethod(cls, NULL, method, ""));
    CHECK(!class_replaceMethod(Nil, selector, method, ""));
    CHECK(!object_addMethod_np(nil, selector, method, "@@:") && !object_clone_np(nil));
    CHECK(!method_getName(NULL) && !method_getImplementation(NULL) && !method_getTypeEncoding(NULL));
    CHECK(!method_setImplementation(NULL, method));
    method_exchangeImplementations(NULL, NULL);

    CHECK(!class_addIvar(Nil, "x", 4, 2, "i") && !class_getInstanceVariable(Nil, "x"));
    CHECK(!class_getInstanceVariable(cls, NULL) && !class_getClassVariable(Nil, "x"));
    CHECK(!ivar_getName(NULL) && !ivar_getTypeEncoding(NULL) && !ivar_getOffset(NULL));
    CHECK(!class_getIvarLayout(Nil) && !class_getWeakIvarLayout(cls));

    // An empty list is NULL, with a count of 0.
    Class empty[] = {Nil, cls};
    for (int i = 0; i < 2; i++) {
        CHECK(!class_copyMethodList(empty[i], &count) && count == 0);
        count = 7;
        CHECK(!class_copyIvarList(empty[i], &count) && count == 0);
        count = 7;
    }
    Class *classes = objc_copyClassList(NULL);
    CHECK(!classes == (objc_getClassList(NULL, 0) == 0));
    free(classes);

    CHECK(class_addMethod(cls, selector, method, NULL));
    Method untyped = class_getInstanceMethod(cls, selector);
    CHECK_STR_EQ(method_getTypeEncoding(untyped), "");
    CHECK(!method_setImplementation(untyped, NULL) && method_getImplementation(untyped) == method);
}
