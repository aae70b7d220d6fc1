// Which file each class comes from, and objc_enumerateClasses.
// plugin: parts/gadgets.m
// skip: static (the images share one runtime)
#include "test.h"
#include <dlfcn.h>
#include <objc/runtime.h>

@protocol Marked
@end
// The runtime's own class of this name gives way.
__attribute__((objc_root_class))
@interface Object
@end
@implementation Object
@end
@interface AppView : Object <Marked>
@end
@implementation AppView
@end
@interface AppModel : Object
@end
@implementation AppModel
@end

static int count_of(const void *image, const char *prefix, Protocol *protocol, Class parent) {
    __block int count = 0;
    objc_enumerateClasses(image, prefix, protocol, parent, ^(Class cls, BOOL *stop) {
        CHECK(cls == objc_getClass(class_getName(cls)) && !*stop);
        count++;
    });
    return count;
}

int main(void) {
    void *plugin = dlopen(test_path("libgadgets.so"), RTLD_NOW);
    CHECK_MSG(plugin, "%s", dlerror());
    Class root = objc_getClass("Object"), made = objc_allocateClassPair(root, "Made", 0);
    objc_registerClassPair(made);

    const char *program = class_getImageName(root), *library = test_path("libgadgets.so");
    CHECK(program && program[0] == '/' && access(program, X_OK) == 0);
    CHECK_STR_EQ(class_getImageName(objc_getMetaClass("Gadget")), library);
    CHECK(!class_getImageName(made) && !class_getImageName(Nil));

    unsigned count;
    const char **names = objc_copyImageNames(&count);
    CHECK(count == 2 && !names[2]);
    CHECK_STR_EQ(names[0], program);
    CHECK_STR_EQ(names[1], library);
    free(names);
    names = objc_copyClassNamesForImage(library, &count);
    CHECK(count == 1 && !names[1]);
    CHECK_STR_EQ(names[0], "Gadget");
    free(names);
    CHECK(!objc_copyClassNamesForImage("missing", &count) && count == 0);
    CHECK(!objc_copyClassNamesForImage(NULL, NULL));

    CHECK_EQ(count_of(NULL, NULL, NULL, Nil), 3);
    CHECK_EQ(count_of(NULL, "AppM", NULL, Nil), 1);
    CHECK_EQ(count_of(NULL, NULL, @protocol(Marked), Nil), 1);
    CHECK_EQ(count_of(NULL, NULL, NULL, root), 2);
    CHECK_EQ(count_of(plugin, "Gadget", NULL, Nil), 1);
    CHECK_EQ(count_of(plugin, "App", NULL, Nil), 0);
    CHECK_EQ(count_of(dlopen(NULL, RTLD_NOW), NULL, NULL, Nil), 3);
    CHECK_EQ(count_of(OBJC_DYNAMIC_CLASSES, NULL, NULL, Nil), 1);

    __block int calls = 0;
    objc_enumerateClasses(NULL, NULL, NULL, Nil, ^(__attribute__((unused)) Class cls, BOOL *stop) {
        *stop = ++calls == 2;
    });
    CHECK_EQ(calls, 2);

    CHECK(sel_isMapped(@selector(compiled)) && sel_isMapped(sel_registerName("registered")));
    CHECK(!sel_isMapped(NULL) && !sel_isMapped((SEL)(void *)&count));
}
