// Key-value observing takes an object's first word for a class.
// library: parts/foundation.m
#include "parts/foundation.h"
#include "test.h"

#include <objc/message.h>

static int notifications, deaths;

@interface Account : MockObject {
@public
    int balance;
}
- (void)setBalance:(int)value;
@end
@implementation Account
- (void)setBalance:(int)value { balance = value; }
- (void)dealloc {
    deaths++;
    [super dealloc];
}
@end

static Class word_as_class(id object) { return *(Class *)object; }

static void notifying_setter(id self, SEL _cmd, int value) {
    struct objc_super parent = {self, ((Class *)word_as_class(self))[1]};
    ((void (*)(id, SEL, int))(void *)objc_msg_lookup_super(&parent, _cmd))(self, _cmd, value);
    notifications++;
}

static void observe_with(bool replace, int extra_references) {
    Account *account = [Account new];
    SEL setter = @selector(setBalance:), marker = sel_registerName("isObserved");
    IMP notifying = (IMP)(void *)notifying_setter;
    id weak;
    objc_initWeak(&weak, account);
    for (int i = 0; i < extra_references; i++) [account retain];
    notifications = deaths = 0;

    CHECK(class_respondsToSelector(word_as_class(account), setter));
    CHECK(!class_respondsToSelector(word_as_class(account), marker));
    if (replace) object_replaceMethod_np(account, setter, notifying, "v20@0:8i16");
    else CHECK(object_addMethod_np(account, setter, notifying, "v20@0:8i16"));
    [account setBalance:5];
    CHECK(account->balance == 5 && notifications == 1);

    CHECK(object_addMethod_np(account, marker, notifying, "v20@0:8i16"));
    CHECK(class_respondsToSelector(word_as_class(account), marker));
    CHECK_PTR_EQ(object_getClass(account), objc_getClass("Account"));
    CHECK_EQ(object_getRetainCount_np(account), extra_references + 1);

    for (int i = 0; i < extra_references; i++) [account release];
    CHECK_EQ(deaths, 0);
    [account release];
    CHECK_EQ(deaths, 1);
    CHECK_PTR_EQ(weak, nil);
}

int main(void) {
    observe_with(false, 0);
    observe_with(true, 3);
    observe_with(false, 400);
}
