// gcc: runtime
// with: parts/root.m
#include "parts/root.h"
#include <objc/thr.h>

static objc_mutex_t mutex;
static objc_condition_t condition;
static int callbacks, finished;
static objc_thread_t worker;

@interface Worker : Root
@end
@implementation Worker
- (void)work:(id)argument {
    CHECK(argument == self && !objc_thread_get_data());
    CHECK_EQ(objc_mutex_unlock(mutex), -1);
    CHECK_EQ(objc_mutex_lock(mutex), 1);
    worker = objc_thread_id();
    @try {
        objc_thread_exit();
    } @finally {
        finished++;
        objc_condition_broadcast(condition);
        objc_mutex_unlock(mutex);
    }
}
- (void)tryLock:(id)argument {
    __atomic_store_n(&count, objc_mutex_trylock(mutex), __ATOMIC_RELEASE);
}
@end

static void count_callback(void) { callbacks++; }

int main(void) {
    mutex = objc_mutex_allocate();
    condition = objc_condition_allocate();
    CHECK_EQ(objc_condition_wait(condition, mutex), -1);
    CHECK_EQ(objc_mutex_lock(mutex), 1);
    CHECK_EQ(objc_mutex_trylock(mutex), 2);
    CHECK(mutex->owner == objc_thread_id() && mutex->depth == 2);
    CHECK_EQ(objc_condition_wait(condition, mutex), -1);
    CHECK_EQ(objc_mutex_unlock(mutex), 1);
    CHECK(objc_thread_set_data(mutex) == 0 && objc_thread_get_data() == mutex);
    CHECK(objc_thread_set_priority(OBJC_THREAD_LOW_PRIORITY) == 0 && objc_thread_get_priority() == 0);

    Worker *object = [Worker new];
    CHECK(!objc_set_thread_callback(count_callback));
    for (int round = 1; round <= 2; round++) {
        objc_thread_t thread = objc_thread_detach(@selector(work:), object, object);
        while (finished < round) CHECK_EQ(objc_condition_wait(condition, mutex), 0);
        CHECK(thread && thread == worker && callbacks == 1);
    }
    objc_thread_detach(@selector(tryLock:), object, nil);
    while (!__atomic_load_n(&object->count, __ATOMIC_ACQUIRE)) objc_thread_yield();
    CHECK_EQ(object->count, -1);

    CHECK_EQ(objc_mutex_unlock(mutex), 0);
    CHECK_EQ(objc_mutex_unlock(mutex), -1);
    CHECK(objc_condition_signal(condition) == 0 && objc_condition_deallocate(condition) == 0);
    CHECK(objc_mutex_deallocate(mutex) == 1 && objc_mutex_lock(NULL) == -1);
    object_dispose(object);
}
