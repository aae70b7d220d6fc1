// Typed and untyped selectors, and the hook for a send whose types differ from its method's.
// with: ../support/tracked.m
#include <objc/hooks.h>
#include "tracked.h"
#include "test.h"

@interface Counter : Tracked
@end
@implementation Counter
- (int)value { return 1; }
@end

@interface Gauge : Tracked
@end
@implementation Gauge
- (long)value { return 2; }
- (long)countByEnumeratingWithState:(void *)state objects:(id *)objects count:(long)count {
    return (void)state, (void)objects, count;
}
@end

static int mismatches;
static long substitute(void) { return 99; }

static IMP on_mismatch(Class cls, SEL selector, struct objc_slot2 *found) {
    CHECK(found->method == class_getMethodImplementation(cls, sel_getUid(sel_getName(selector))));
    mismatches++;
    return (IMP)(void *)substitute;
}

int main(void) {
    SEL as_int = method_getName(class_getInstanceMethod([Counter class], @selector(value)));
    SEL as_long = method_getTypedSelector_np(class_getInstanceMethod([Gauge class], @selector(value)));
    CHECK(sel_isEqual(as_int, @selector(value)) && sel_isEqual(@selector(value), as_long));
    CHECK(!sel_isEqual(as_int, as_long) && !sel_isEqual(@selector(value), @selector(new)));
    CHECK(sel_isEqual(as_int, sel_registerTypedName_np("value", "i@:")));
    CHECK(sel_registerName("value") == sel_getUid("value") && !sel_getType_np(sel_getUid("value")));
    CHECK_STR_EQ(sel_getType_np(as_int), "i16@0:8");

    const char *types[3] = {0};
    SEL selectors[3] = {0};
    CHECK_EQ(sel_copyTypes_np("value", NULL, 0), 2);
    CHECK(sel_copyTypes_np("value", types, 1) == 2 && types[0] && !types[1]);
    CHECK(sel_copyTypedSelectors_np("value", selectors, 3) == 2 && !selectors[2]);
    CHECK(sel_isEqual(selectors[0], as_int) != sel_isEqual(selectors[1], as_int));
    CHECK_EQ(sel_copyTypes_np("neverSeen", types, 3), 0);

    char name[32];
    for (int round = 0; round < 2; round++)
        for (int i = 0; i < 5000; i++) {
            snprintf(name, sizeof name, "made%d:", i);
            const char *kept = sel_getName(sel_registerName(name));
            CHECK(kept != name && strcmp(kept, name) == 0);
        }
    CHECK_STR_EQ(sel_getName(sel_getUid("")), "");

    // With no hook the name alone decides.
    Gauge *lenient = [Gauge new];
    CHECK_EQ([(Counter *)lenient value], 2);
    objc_release(lenient);
    _objc_flush_caches(Nil);

    _objc_selector_type_mismatch2 = on_mismatch;
    Counter *counter = [Counter new];
    Gauge *gauge = [Gauge new];
    for (int round = 1; round <= 2; round++) {
        CHECK([counter value] == 1 && [gauge value] == 2);
        CHECK_EQ(((long (*)(id, SEL))(void *)objc_msgSend)(gauge, @selector(value)), 2);
        CHECK([(Gauge *)counter value] == 99 && [(Counter *)gauge value] == 99);
        CHECK_EQ(mismatches, 2 * round);
    }
    // The runtime has code of its own around this method, which must give way too.
    SEL enumerate = sel_registerTypedName_np("countByEnumeratingWithState:objects:count:", "i@:^v^@i");
    long (*send)(id, SEL, void *, id *, long) = (void *)objc_msgSend;
    for (int round = 0; round < 2; round++) CHECK_EQ(send(gauge, enumerate, NULL, NULL, 5), 99);
    objc_release(counter);
    objc_release(gauge);
}
