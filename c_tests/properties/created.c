// Properties added and replaced at run time.
// stderr: class_addProperty: the attributes of property "odd" cannot be written as a string
#include "test.h"
#include <objc/runtime.h>

static const char *attributes_of(Class cls, const char *name) {
    return property_getAttributes(class_getProperty(cls, name));
}

int main(void) {
    Class parent = objc_allocateClassPair(Nil, "Parent", 0);
    char name[] = "title", ivar[] = "_title";
    objc_property_attribute_t given[] = {{"C", ""}, {"N", NULL}, {"T", "@"}, {"unit", "cm"}, {"V", ivar}};
    CHECK(class_addProperty(parent, name, given, 5));
    name[0] = ivar[0] = '?';
    objc_registerClassPair(parent);
    const char *before = attributes_of(parent, "title");
    CHECK_STR_EQ(before, "T@,C,\"unit\"cm,V_title");
    char *unit = property_copyAttributeValue(class_getProperty(parent, "title"), "unit");
    CHECK_STR_EQ(unit, "cm");
    free(unit);

    const objc_property_attribute_t integer = {"T", "i"};
    CHECK(!class_addProperty(parent, "title", &integer, 1));
    CHECK_PTR_EQ(attributes_of(parent, "title"), before);

    // A subclass gets a property of its own, and leaves the inherited one alone.
    Class child = objc_allocateClassPair(parent, "Child", 0);
    objc_registerClassPair(child);
    class_replaceProperty(child, "title", &integer, 1);
    CHECK_STR_EQ(attributes_of(child, "title"), "Ti");
    CHECK_PTR_EQ(attributes_of(parent, "title"), before);

    // Handles and strings from before a replacement stay valid.
    objc_property_t title = class_getProperty(parent, "title");
    class_replaceProperty(parent, "title", &integer, 1);
    CHECK_STR_EQ(property_getAttributes(title), "Ti");
    CHECK_STR_EQ(before, "T@,C,\"unit\"cm,V_title");

    unsigned count = 9;
    CHECK(class_addProperty(parent, "bare", NULL, 0));
    CHECK_STR_EQ(attributes_of(parent, "bare"), "");
    CHECK(!property_copyAttributeList(class_getProperty(parent, "bare"), &count) && count == 0);

    const objc_property_attribute_t comma = {"V", "a,R"};
    CHECK(!class_addProperty(parent, "odd", &comma, 1) && !class_getProperty(parent, "odd"));
    CHECK(!class_addProperty(Nil, "x", &integer, 1) && !class_addProperty(parent, NULL, &integer, 1));

    objc_property_t *list = class_copyPropertyList(parent, &count);
    CHECK(count == 2 && list[1] == title);
    free(list);
    objc_disposeClassPair(child);
    objc_disposeClassPair(parent);
}
