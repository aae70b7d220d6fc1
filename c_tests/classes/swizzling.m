// A change of method reaches every cache at once, also while other threads are sending.
// with: ../support/tracked.m
// cflags: -Wno-unused-parameter
#include <pthread.h>
#include <stdatomic.h>
#include "tracked.h"
#include "test.h"

@interface Top : Tracked
@end
@interface Middle : Top
@end
@interface Bottom : Middle
@end
@implementation Top
- (long)left { return 1; }
- (long)right { return 2; }
@end
@implementation Middle
@end
@implementation Bottom
- (long)superLeft { return [super left]; }
@end

static long three(void) { return 3; }
static long four(void) { return 4; }
static SEL echo(id self, SEL selector) { return selector; }

static Bottom *bottom;
static atomic_bool stop;

static void expect_left(long value) {
    CHECK_EQ([bottom left], value);
    CHECK_EQ([bottom superLeft], value);
    Method method = class_getInstanceMethod([Bottom class], @selector(left));
    CHECK_EQ(((long (*)(id, Method))(void *)method_invoke)(bottom, method), value);
    CHECK(objc_get_slot2([Bottom class], @selector(left), NULL) == (void *)method);
}

static void *keep_sending(void *argument) {
    while (!stop) {
        long value = [bottom left];
        CHECK(value == 2 || value == 4);
    }
    return NULL;
}

int main(void) {
    bottom = [Bottom new];
    expect_left(1);
    Method left = class_getInstanceMethod([Bottom class], @selector(left));
    Method right = class_getInstanceMethod([Top class], @selector(right));
    method_exchangeImplementations(left, right);
    expect_left(2);
    CHECK_EQ([bottom right], 1);

    uint64_t version;
    id receiver = bottom;
    CHECK(objc_slot_lookup_version(&receiver, @selector(left), &version) == (void *)left);
    CHECK(version && version == objc_method_cache_version);
    CHECK(!class_addMethod([Top class], @selector(left), (IMP)(void *)three, "q@:"));
    CHECK(!class_replaceMethod([Middle class], @selector(left), (IMP)(void *)three, "q@:"));
    CHECK(version != objc_method_cache_version);
    expect_left(3);
    CHECK(class_replaceMethod([Middle class], @selector(left), (IMP)(void *)four, "q@:") == (IMP)(void *)three);
    expect_left(4);

    // A remembered "no" goes too, and class objects see their root's instance methods.
    SEL late = sel_getUid("late");
    CHECK(!class_respondsToSelector([Bottom class], late) && !class_getClassMethod([Bottom class], late));
    class_addMethod([Tracked class], late, (IMP)(void *)three, "q@:");
    CHECK(class_respondsToSelector([Bottom class], late) && class_getClassMethod([Bottom class], late));
    CHECK_STR_EQ(objc_get_slot([Bottom class], late)->types, "q@:");

    pthread_t thread;
    pthread_create(&thread, NULL, keep_sending, NULL);
    Method overriding = class_getInstanceMethod([Middle class], @selector(left));
    for (int i = 0; i < 3000; i++) {
        char name[32];
        snprintf(name, sizeof name, "added%d", i);
        SEL selector = sel_getUid(name);
        CHECK(class_addMethod([Bottom class], selector, (IMP)(void *)echo, ":@:"));
        CHECK(((SEL (*)(id, SEL))(void *)objc_msgSend)(bottom, selector) == selector);
        method_exchangeImplementations(left, overriding);
        CHECK_EQ([bottom left], i % 2 ? 4 : 2);
        if (i % 100 == 0) _objc_flush_caches([Top class]);
    }
    stop = true;
    pthread_join(thread, NULL);

    unsigned count;
    Method *methods = class_copyMethodList([Bottom class], &count);
    CHECK(count == 3001 && !methods[count]);
    free(methods);
    objc_release(bottom);
}
