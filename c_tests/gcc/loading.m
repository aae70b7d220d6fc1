// Modules in any order, and a bundle that is opened later.
// gcc: runtime
// with: parts/root.m parts/first.m parts/second.m parts/third.m
// plugin: parts/bundle.m
#include "parts/family.h"
#include <dlfcn.h>

static void announce(Class class, struct objc_category *category) {
    note(category ? "category-of" : "class");
    note(class_getName(class));
}

static void classes_that_have_had_no_message_answer_questions(void) {
    Class all[16], found = Nil;
    for (int i = objc_getClassList(all, 16); i-- > 0;)
        if (strcmp(class_getName(all[i]), "Child") == 0) found = all[i];
    CHECK(class_getClassMethod(found, @selector(kind)));
    CHECK_STR_EQ(class_getName(class_getSuperclass(object_getClass(found))), "Parent");
    CHECK_JOURNAL("");
}

int main(void) {
    const char *loads = journal();
    CHECK_CONTAINS(loads, "Parent Parent(Early) Child ", "Bystander");
    CHECK_LACKS(loads, "initialize");
    classes_that_have_had_no_message_answer_questions();

    Child *child = [Child new];
    CHECK_JOURNAL("initialize initialize ");
    CHECK_STR_EQ([child who], "child");
    CHECK_STR_EQ([Child kind], "kind");

    Class bystander = [Bystander class];
    _objc_load_callback = announce;
    void *bundle = dlopen("libbundle.so", RTLD_NOW);
    CHECK_MSG(bundle, "%s", dlerror());
    CHECK_JOURNAL("Child(Late) class Grandchild category-of Child ");
    CHECK_STR_EQ([child who], "category");
    CHECK_STR_EQ([objc_getClass("Grandchild") kind], "late kind");
    CHECK_PTR_EQ([Bystander class], bystander);

    journal();
    Class made = objc_allocateClassPair(bystander, "Made", 0);
    objc_registerClassPair(made);
    CHECK_JOURNAL("");
    objc_disposeClassPair(made);
    CHECK_PTR_EQ(objc_lookUpClass("Made"), made);
    object_dispose(child);
}
