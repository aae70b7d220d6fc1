// The steps that a message with no method goes through.
// with: ../support/tracked.m
// cflags: -Wno-unused-parameter
// variant: clang-19 abi-2.2
// variant: -fobjc-legacy-dispatch
// variant: gcc
#include <objc/hooks.h>
#include "tracked.h"
#include "test.h"

typedef struct { long a, b, c, d, e; } Large;

@interface Tracked (Unimplemented)
+ (long)late;
- (long)twice:(long)value;
- (Large)large:(long)value;
- (long)unknown:(long)value;
- (Large)unknownLarge:(long)value;
@end

static id target;
static int resolutions;

@interface Target : Tracked
@end
@implementation Target
- (long)twice:(long)value { return self == target ? 2 * value : -1; }
- (Large)large:(long)value { return (Large){self == target, 0, 0, 0, value}; }
@end

static long seven(void) { return 7; }

@interface Relay : Tracked {
@public
    id next;
}
@end
@implementation Relay
+ (BOOL)resolveClassMethod:(SEL)selector {
    // Looking up the selector that is being resolved must not recurse.
    CHECK(!class_getClassMethod(self, selector));
    resolutions++;
    return class_addMethod(object_getClass(self), selector, (IMP)(void *)seven, "q@:");
}
- (id)forwardingTargetForSelector:(SEL)selector { return selector ? next : nil; }
- (long)viaSuper { return [super twice:5]; }
- (Large)largeViaSuper { return [super large:5]; }
@end

static Relay *relay_to(id next) {
    Relay *relay = [Relay new];
    relay->next = next;
    return relay;
}

static void targets(void) {
    Relay *near = relay_to(target), *far = relay_to(near);
    CHECK([far twice:4] == 8 && [far large:4].a && [far large:4].e == 4);
    CHECK([far viaSuper] == 10 && [far largeViaSuper].a && [far largeViaSuper].e == 5);
    CHECK(!class_respondsToSelector([Relay class], @selector(twice:)));

    IMP imp = class_getMethodImplementation([Relay class], @selector(twice:));
    CHECK(imp == _objc_msgForward && objc_msg_lookup(far, @selector(twice:)) == imp);
    CHECK_EQ(((long (*)(id, SEL, long))(void *)imp)(far, @selector(twice:), 3), 6);
    imp = class_getMethodImplementation_stret([Relay class], @selector(large:));
    CHECK_EQ(((Large (*)(id, SEL, long))(void *)imp)(far, @selector(large:), 3).e, 3);

    id receiver = far;
    uint64_t version = 1;
    CHECK(objc_slot_lookup_version(&receiver, @selector(twice:), &version)->method ==
          class_getMethodImplementation([Target class], @selector(twice:)));
    CHECK(receiver == target && version == 0);

    class_addMethod([Relay class], @selector(twice:), _objc_msgForward, NULL);
    CHECK_EQ([far twice:4], 8);
    objc_release(near);
    objc_release(far);
}

static long handler(id self, SEL selector, long value) {
    return self == target && sel_isEqual(selector, @selector(unknown:)) ? value + 100 : -1;
}
static Large large_handler(id self, SEL selector, long value) {
    return (Large){self == target && selector, 0, 0, 0, value};
}

static void apple_handlers(void) {
#ifdef __x86_64__
    objc_setForwardHandler(handler, large_handler);
    Large (*send)(id, SEL, long) = (void *)objc_msgSend_stret;
    CHECK(send(target, @selector(unknownLarge:), 9).a);
#else
    objc_setForwardHandler(large_handler, NULL);
#endif
    CHECK_EQ([target unknownLarge:9].e, 9);
    objc_setForwardHandler(handler, NULL);
    CHECK_EQ([relay_to(target) unknown:1], 101);
}

static id proxy_hook(id receiver, SEL selector) {
    return receiver != target && sel_isEqual(selector, @selector(twice:)) ? target : nil;
}
static IMP (*previous_hook)(id, SEL);
static IMP forward_hook(id receiver, SEL selector) {
    return sel_isEqual(selector, @selector(unknown:)) ? (IMP)(void *)handler : previous_hook(receiver, selector);
}
static struct objc_slot *slot_hook(id receiver, SEL selector) {
    static struct objc_slot slot = {.method = (IMP)(void *)seven};
    return &slot;
}

static void gnustep_hooks(void) {
    objc_proxy_lookup = proxy_hook;
    previous_hook = __objc_msg_forward2;
    __objc_msg_forward2 = forward_hook;
    __objc_msg_forward3 = slot_hook;
    CHECK([[Tracked new] twice:2] == 4 && [target unknown:1] == 101 && [Target late] == 7);
    CHECK(objc_msg_lookup(target, @selector(unknown:)) == (IMP)(void *)handler);
    CHECK(class_getMethodImplementation([Target class], @selector(unknown:)) == (IMP)(void *)handler);
}

static void null_code_forwards(void) {
    Relay *relay = relay_to(target), *single = relay_to(target);
    CHECK(object_addMethod_np(single, @selector(twice:), NULL, NULL));
    CHECK(class_addMethod([Relay class], @selector(twice:), NULL, "q@:q"));
    CHECK(!class_replaceMethod([Relay class], @selector(large:), NULL, NULL));
    CHECK(class_respondsToSelector([Relay class], @selector(large:)));
    CHECK([single twice:1] == 2 && [relay twice:4] == 8 && [relay large:4].e == 4);
    CHECK(!class_replaceMethod([Target class], @selector(twice:), NULL, NULL));
    CHECK_EQ([target twice:4], 8);
}

static int refusals;

@interface Stubborn : Relay
@end
@implementation Stubborn
+ (BOOL)resolveInstanceMethod:(SEL)selector { return refusals++, NO; }
@end

static BOOL add_seven(Class self, SEL command, SEL selector) {
    return class_addMethod(self, selector, (IMP)(void *)seven, NULL);
}

static void a_refusal_is_remembered(void) {
    Stubborn *stubborn = [Stubborn new];
    Class class = [Stubborn class];
    stubborn->next = target;
    CHECK([stubborn twice:1] == 2 && [stubborn twice:2] == 4);
    CHECK(!class_getInstanceMethod(class, @selector(twice:)) && refusals == 1);
    CHECK([stubborn large:1].e == 1 && refusals == 2);
    _objc_flush_caches(class);
    CHECK([stubborn twice:1] == 2 && [stubborn twice:2] == 4 && refusals == 3);
    class_addMethod([Relay class], @selector(twice:), (IMP)(void *)seven, NULL);
    CHECK_EQ([stubborn twice:1], 7);

    CHECK(!class_getInstanceMethod(class, @selector(unknown:)));
    Method resolver = class_getClassMethod(class, @selector(resolveInstanceMethod:));
    method_setImplementation(resolver, (IMP)(void *)add_seven);
    CHECK_EQ([stubborn unknown:1], 7);
}

static void unknown_to_instance(void) { [target unknown:1]; }
static void unknown_structure(void) { [target unknownLarge:1]; }
static void unknown_to_class(void) { [Target late]; }
static void to_itself(void) {
    Relay *relay = relay_to(nil);
    [relay->next = relay unknown:1];
}
static void in_a_circle(void) {
    Relay *relay = relay_to(nil);
    [relay->next = relay_to(relay) unknown:1];
}

int main(void) {
    target = [Target new];
    CHECK([Relay late] == 7 && [Relay late] == 7 && resolutions == 1);
    CHECK_EXITED(run_in_child(apple_handlers), 0);
    // GCC's ABI has other rules for its hooks, for null code and for resolvers; see gcc/calls.m.
    if (!test_mode_is("gcc")) {
        CHECK_EXITED(run_in_child(gnustep_hooks), 0);
        CHECK_EXITED(run_in_child(null_code_forwards), 0);
        CHECK_EXITED(run_in_child(a_refusal_is_remembered), 0);
    }
    CHECK_FATAL(unknown_to_instance, "-[Target unknown:]: unrecognized selector sent to instance 0x");
    CHECK_FATAL(unknown_structure, "-[Target unknownLarge:]");
    CHECK_FATAL(unknown_to_class, "+[Target late]");
    CHECK_FATAL(to_itself, "-[Relay unknown:]");
    CHECK_FATAL(in_a_circle, "unknown:", "circle");
    targets();
}
