// Exceptions pass through the runtime's own frames, and leave no lock held.
// with: ../support/tracked.m
#include "tracked.h"
#include <Block.h>
#include <pthread.h>

static id error;
static bool is_armed = true;

#define CHECK_THROWS(...)                      \
    do {                                       \
        id caught = nil;                       \
        @try {                                 \
            __VA_ARGS__;                       \
        } @catch (id e) {                      \
            caught = e;                        \
        }                                      \
        CHECK_PTR_EQ(caught, error);           \
    } while (0)

@interface Fragile : Tracked
@property(copy) id value;
@end
@implementation Fragile
- (id)copy {
    if (is_armed) @throw error;
    return objc_retain(self);
}
- (id)copyWithZone:(void *)zone {
    (void)zone;
    return [self copy];
}
- (void)dealloc {
    [super dealloc];
    if (is_armed) @throw error;
}
@end

@interface Unready : Tracked
@end
@implementation Unready
+ (void)initialize {
    @throw error;
}
@end

static Fragile *holder;

static void *use_everything(void *unused) {
    @synchronized(holder) {
        holder.value = holder;
        holder.value = nil;
        objc_setAssociatedObject(holder, &error, holder, OBJC_ASSOCIATION_COPY);
        objc_removeAssociatedObjects(holder);
        objc_release([Unready new]);
    }
    return unused;
}

static void *idle(void *unused) { return unused; }

static void run_thread(void *(*body)(void *)) {
    pthread_t thread;
    CHECK_EQ(pthread_create(&thread, NULL, body, NULL), 0);
    pthread_join(thread, NULL);
}

static void a_pop_that_throws_can_be_finished(void) {
    void *outer = objc_autoreleasePoolPush();
    void *inner = objc_autoreleasePoolPush();
    objc_autorelease([Tracked new]);
    objc_autorelease([Fragile new]);
    objc_autorelease([Tracked new]);
    CHECK_THROWS(objc_autoreleasePoolPop(inner));
    objc_autoreleasePoolPop(outer);
}

static void the_thrown_object_throws_as_it_dies(void) {
    id fragile = [Fragile new];
    @try {
        @throw fragile;
    } @catch (...) {
        objc_release(fragile);
    }
}

static void (*volatile release)(id) = objc_release;

int main(void) {
    // Locks are taken only once there has been a second thread.
    run_thread(idle);
    error = [Tracked new];
    holder = [Fragile new];

    CHECK_THROWS([Unready new]);
    CHECK_THROWS(release([Fragile new]));
    CHECK_THROWS(holder.value = holder);
    CHECK_THROWS(objc_setAssociatedObject(holder, &error, holder, OBJC_ASSOCIATION_COPY));
    CHECK_THROWS(@synchronized(holder) { @throw error; });
    CHECK_THROWS(the_thrown_object_throws_as_it_dies());
    a_pop_that_throws_can_be_finished();
    IMP method = imp_implementationWithBlock((id) ^(id self) { @throw self; });
    CHECK_THROWS(((void (*)(id, SEL))(void *)method)(error, NULL));
    CHECK_LIVE(2);

    is_armed = false;
    run_thread(use_everything);
    objc_release(holder);
    objc_release(error);
    CHECK_LIVE(0);
}
