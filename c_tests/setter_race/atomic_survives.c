// With an atomic property the same race is safe, and every object dies exactly once.
#include "property.h"

static void set_and_read_back(int index UNUSED) {
    for (long i = 0; i < STORES; i++) {
        void *pool = objc_autoreleasePoolPush();
        set_atomic(objc_autorelease(new_probe()));
        CHECK(is_alive(get_atomic()));
        objc_autoreleasePoolPop(pool);
    }
}

int main(void) {
    race(THREADS, set_and_read_back);
    CHECK_ALIVE(1);
    set_atomic(nil);
    CHECK_ALIVE(0);
    printf("atomic, heap objects: survived %d stores, and each object died once\n",
           THREADS * STORES);
}
