// A tracing hook sees each send of its selector, and may replace it or see it return.
#include <objc/hooks.h>
#include <objc/runtime.h>
#include "test.h"

typedef struct { long values[6]; } Large;

static IMP answer;
static int entries, returns;
static long last_result;
static id receiver;

static IMP hook(id object, SEL selector, IMP method, int is_return, void *result) {
    char text[64];
    snprintf(text, sizeof text, "%f %f", 9.0, 9.0);
    CHECK(object == receiver && sel_getName(selector)[0] == 't' && (is_return || method));
    is_return ? returns++ : entries++;
    last_result = (long)result;
    return answer;
}

static long sum(id self, SEL selector, Large large, double extra) {
    return self && selector ? large.values[0] + large.values[5] + (long)extra : 0;
}
static double half(id self, SEL selector, double value) { return self && selector ? value / 2 : 0; }
static Large same(id self, SEL selector, Large large) { return self && selector ? large : (Large){{0}}; }
static long substitute(void) { return -1; }

// gcc refuses to call a function directly through another type.
static void *volatile plain = objc_msgSend, *volatile stret = objc_msgSend_stret;
#define SEND(function, via, ...) \
    ((__typeof__(&function))via)(receiver, sel_getUid("t_" #function), __VA_ARGS__)

int main(void) {
    Class cls = objc_allocateClassPair(Nil, "Traced", 0);
    class_addMethod(cls, sel_getUid("t_sum"), (IMP)(void *)sum, "q@:{?=[6q]}d");
    class_addMethod(cls, sel_getUid("t_half"), (IMP)(void *)half, "d@:d");
    class_addMethod(cls, sel_getUid("t_same"), (IMP)(void *)same, "{?=[6q]}@:{?=[6q]}");
    objc_registerClassPair(cls);
    receiver = class_createInstance(cls, 0);
    Large large = {{1, 0, 0, 0, 0, 20}};
    for (int i = 0; i < 2; i++) CHECK_EQ(SEND(sum, plain, large, 300), 321);

    const char *names[] = {"t_sum", "t_half", "t_same"};
    for (int i = 0; i < 3; i++) CHECK_EQ(objc_registerTracingHook(sel_getUid(names[i]), hook), 0);
    for (int i = 0; i < 2; i++) CHECK_EQ(SEND(sum, plain, large, 300), 321);
    CHECK(entries == 2 && returns == 0);

    answer = (IMP)1;
    CHECK(SEND(sum, plain, large, 300) == 321 && last_result == 321);
    CHECK(SEND(half, plain, 5) == 2.5);
    CHECK_EQ(SEND(same, stret, large).values[5], 20);
    CHECK(entries == 5 && returns == 3);

    answer = (IMP)(void *)substitute;
    CHECK_EQ(SEND(sum, plain, large, 300), -1);
    objc_registerTracingHook(sel_getUid("t_sum"), NULL);
    CHECK(SEND(sum, plain, large, 300) == 321 && entries == 6);
}
