// Every kind of argument and result passes through a send: on a miss, on a hit, and to nil.
// with: ../support/tracked.m
// variant: clang-19 abi-2.2
// variant: -fobjc-legacy-dispatch
// variant: gcc
#include <objc/objc-internal.h>
#include "tracked.h"
#include "test.h"

typedef struct { long a, b, c, d, e; } Large;
typedef struct { long a, b; } Pair;
typedef struct { double x, y; } Point;

// Runs in the middle of each miss, and uses the argument registers of both kinds.
static void disturb(void) {
    char text[128];
    snprintf(text, sizeof text, "%f %f %f %f %f %f %f %f %d %d %d", 9., 9., 9., 9., 9., 9., 9., 9., 9, 9, 9);
}

@interface Callee : Tracked
@end
@implementation Callee
- (double)ints:(long)a :(long)b :(long)c :(long)d :(long)e :(long)f :(long)g :(long)h {
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h;
}
- (double)sum:(int)count, ... {
    va_list arguments;
    va_start(arguments, count);
    double sum = 0;
    for (int i = 1; i <= count; i++) sum += i * va_arg(arguments, double);
    va_end(arguments);
    return sum;
}
- (Large)large:(Large)value { return value.e++, value; }
- (Pair)pair { return (Pair){1, 2}; }
- (Point)point { return (Point){1, 2}; }
- (long double)precise:(long double)value { return value * 2; }
- (id)me { return self; }
@end

// It gets each method only when asked for it.
@interface Lazy : Tracked
@end
@implementation Lazy
+ (BOOL)resolveInstanceMethod:(SEL)selector {
    disturb();
    Method method = class_getInstanceMethod([Callee class], selector);
    return class_addMethod(self, selector, method_getImplementation(method), method_getTypeEncoding(method));
}
@end

@interface Child : Callee
@end
@implementation Child
- (Large)large:(Large)value { return [super large:[super large:value]]; }
- (id)me { return nil; }
- (id)superOfNil {
    self = nil;
    return [super me];
}
@end

#define CALL(function, result, ...) ((result(*)(__VA_ARGS__))(void *)function)
#ifdef __x86_64__
#define STRET(function) function##_stret
#else
#define STRET(function) function
#endif

static void call_everything(Callee *object) {
    for (int round = 0; round < 3; round++) {
        CHECK_EQ([object ints:1:2:3:4:5:6:7:8], 204);
        CHECK_EQ(([object sum:10, 1., 2., 3., 4., 5., 6., 7., 8., 9., 10.]), 385);
        Large large = [object large:(Large){1, 2, 3, 4, 5}];
        CHECK(large.a == 1 && large.e == 6 && [object pair].b == 2 && [object point].y == 2);
        CHECK([object precise:1.25L] == 2.5L && [object me] == object);
    }
}

static void to_nil(void) {
    SEL any = @selector(me);
    CHECK(!CALL(objc_msgSend, id, id, SEL)(nil, any));
    CHECK(CALL(objc_msgSend, Pair, id, SEL, long)(nil, any, 7).b == 0);
    Point point = CALL(objc_msgSend, Point, id, SEL, double, double)(nil, any, 7, 7);
    CHECK(point.x == 0 && point.y == 0);
    CHECK(CALL(objc_msgSend_fpret, long double, id, SEL, long double)(nil, any, 7) == 0);
    CHECK(CALL(objc_msg_lookup(nil, any), double, id, SEL, double)(nil, any, 7) == 0);
    SEL precise = method_getName(class_getInstanceMethod([Callee class], @selector(precise:)));
    CHECK(CALL(objc_msg_lookup(nil, precise), long double, id, SEL)(nil, precise) == 0);
    CHECK(![(Callee *)nil me]);
}

static void to_super(void) {
    Child *child = [Child new];
    struct objc_super target = {child, [Callee class]}, nobody = {nil, [Callee class]};
    Large zero = {0, 0, 0, 0, 0};
    Method large = class_getInstanceMethod([Callee class], @selector(large:));
    for (int round = 0; round < 2; round++) {
        CHECK(CALL(objc_msgSendSuper, id, void *, SEL)(&target, @selector(me)) == child);
        CHECK(!CALL(objc_msgSendSuper, id, void *, SEL)(&nobody, @selector(me)));
        CHECK_EQ(CALL(STRET(objc_msgSendSuper), Large, void *, SEL, Large)(&target, @selector(large:), zero).e, 1);
        CHECK_EQ(CALL(STRET(method_invoke), Large, id, Method, Large)(child, large, zero).e, 1);
        CHECK([child large:zero].e == 2 && ![child superOfNil]);
    }
    objc_release(child);
}

static void to_free_tag(void) { [(Callee *)6 me]; }

int main(void) {
    to_super();
    id lazy = [Lazy new];
    call_everything(lazy);
    objc_release(lazy);

    CHECK(objc_registerSmallObjectClass_np([Callee class], 2));
    call_everything((Callee *)0x12);
    call_everything((Callee *)0x1a);
    _objc_registerTaggedPointerClass(3, [Callee class]);
    _objc_registerTaggedPointerClass(200, [Callee class]);
    _objc_registerTaggedPointerClass(201, [Child class]);
    call_everything(_objc_makeTaggedPointer(3, 42));
    call_everything(_objc_makeTaggedPointer(200, 42));
    CHECK(![(Child *)_objc_makeTaggedPointer(201, 42) me]);
    CHECK_FATAL(to_free_tag, "me", "tagged pointer with no class");
    to_nil();
}
