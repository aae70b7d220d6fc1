// Declared properties of classes, metaclasses and categories, and their attributes.
// variant: clang-19 abi-2.2
#include "test.h"
#include <objc/runtime.h>

template <typename A, typename B> struct Pair { A first; B second; };

__attribute__((objc_root_class))
@interface Account
@property(nonatomic, copy, getter=owner, setter=assign:) Account *holder;
@property(weak) id delegate;
@property(nonatomic) Pair<int, char> pair;
@property(class, readonly) int total;
@end
@implementation Account
@synthesize holder = _RWCD;
+ (int)total {
    return 0;
}
@end

@interface Account (Audit)
@property(readonly) long audits;
@property(class, readonly) long allAudits;
@end
@implementation Account (Audit)
@dynamic audits, allAudits;
@end

@interface Savings : Account
@end
@implementation Savings
@end

@protocol Named
@property(readonly) int serial;
@property(class, readonly) int made;
@end
@protocol Labelled <Named>
@property(readonly) int width;
@optional
@property(readonly, getter=isFramed) int framed;
@property(readonly) int unwritten;
@end

__attribute__((objc_root_class))
@interface Label <Labelled>
@end
@implementation Label
@synthesize width;
+ (int)made { return 1; }
- (int)serial { return 2; }
- (int)isFramed { return 3; }
@end

@interface Sticker : Label
@end
@implementation Sticker
@end

static void expect_value(objc_property_t property, const char *name, const char *expected) {
    char *value = property_copyAttributeValue(property, name);
    if (expected) CHECK_STR_EQ(value, expected);
    else CHECK_MSG(!value, "attribute %s is \"%s\"", name, value);
    free(value);
}

static void attributes(Class account) {
    objc_property_t holder = class_getProperty(account, "holder");
    CHECK_STR_EQ(property_getName(holder), "holder");
    CHECK_STR_EQ(property_getAttributes(holder), "T@\"Account\",C,N,Gowner,Sassign:,V_RWCD");
    const objc_property_attribute_t expected[] = {
        {"T", "@\"Account\""}, {"C", ""}, {"N", ""}, {"G", "owner"}, {"S", "assign:"}, {"V", "_RWCD"},
    };
    unsigned count;
    objc_property_attribute_t *list = property_copyAttributeList(holder, &count);
    CHECK(count == 6 && !list[6].name && !list[6].value);
    for (unsigned i = 0; i < count; i++) {
        CHECK_STR_EQ(list[i].name, expected[i].name);
        CHECK_STR_EQ(list[i].value, expected[i].value);
        expect_value(holder, expected[i].name, expected[i].value);
    }
    free(list);
    // These letters occur only inside other attributes' values.
    for (const char *absent : (const char *[]){"R", "W", "D", "", "TT"})
        expect_value(holder, absent, NULL);

    expect_value(class_getProperty(account, "delegate"), "W", "");
    expect_value(class_getProperty(account, "pair"), "T", @encode(Pair<int, char>));
    expect_value(class_getProperty(account, "pair"), "V", "_pair");
}

static unsigned count_of(Class cls) {
    unsigned count = 9;
    objc_property_t *list = class_copyPropertyList(cls, &count);
    CHECK(count ? !list[count] : !list);
    for (unsigned i = 0; i < count; i++)
        CHECK_PTR_EQ(class_getProperty(cls, property_getName(list[i])), list[i]);
    free(list);
    return count;
}

static void properties_of_protocols(Class label) {
    Class meta = object_getClass(label), sticker = objc_getClass("Sticker");
    CHECK(count_of(label) == 3 && count_of(meta) == 1 && count_of(sticker) == 0);
    CHECK_STR_EQ(property_getAttributes(class_getProperty(sticker, "serial")), "Ti,R");
    expect_value(class_getProperty(label, "width"), "V", "width");
    expect_value(class_getProperty(label, "framed"), "G", "isFramed");
    CHECK(class_getProperty(meta, "made") && !class_getProperty(label, "made"));
    CHECK(!class_getProperty(label, "unwritten") && !class_getProperty(meta, "serial"));
}

int main(void) {
    properties_of_protocols(objc_getClass("Label"));
    Class account = objc_getClass("Account"), meta = objc_getMetaClass("Account");
    Class savings = objc_getClass("Savings");
    attributes(account);

    CHECK(count_of(account) == 4 && count_of(meta) == 2);
    CHECK(count_of(savings) == 0 && count_of(Nil) == 0);
    CHECK_STR_EQ(property_getAttributes(class_getProperty(account, "audits")), "Tq,R,D");
    CHECK(class_getProperty(meta, "total") && class_getProperty(meta, "allAudits"));
    CHECK(!class_getProperty(account, "total") && !class_getProperty(meta, "holder"));
    CHECK_PTR_EQ(class_getProperty(savings, "holder"), class_getProperty(account, "holder"));

    unsigned count = 9;
    CHECK(!property_copyAttributeList(NULL, &count) && count == 0);
    CHECK(!class_getProperty(Nil, "holder") && !class_getProperty(account, NULL));
    CHECK(!property_getName(NULL) && !property_getAttributes(NULL));
    expect_value(NULL, "T", NULL);
    expect_value(class_getProperty(account, "holder"), NULL, NULL);

    const objc_property_attribute_t changed = {"T", "#"};
    class_replaceProperty(account, "delegate", &changed, 1);
    CHECK_STR_EQ(property_getAttributes(class_getProperty(account, "delegate")), "T#");
    CHECK_EQ(count_of(account), 4);
}
