// Racing calls lose no association, and an atomic get gives a value that lives until the reader's
// pool is popped.
#include "probe.h"
#include "racing.h"

static char key, own_keys[4];
static id owner;
static Class value_class;

static void set_a_new_value(void) {
    id value = new_instance(value_class);
    objc_setAssociatedObject(owner, &key, value, OBJC_ASSOCIATION_RETAIN);
    objc_release(value);
}

static void set_and_get(int index) {
    for (long round = scaled(25000); round > 0; round--) {
        void *pool = objc_autoreleasePoolPush();
        if (index < 2) set_a_new_value();
        id value = objc_getAssociatedObject(owner, &key);
        CHECK(value && is_alive(value));

        id own = round % 2 ? value : nil;
        objc_setAssociatedObject(owner, &own_keys[index], own, OBJC_ASSOCIATION_RETAIN_NONATOMIC);
        CHECK_PTR_EQ(objc_getAssociatedObject(owner, &own_keys[index]), own);
        CHECK(is_alive(value));
        objc_autoreleasePoolPop(pool);
    }
}

static id fresh_owners[20000];
static atomic_long frontier;

// Whichever thread makes an owner's first association, each must find its own at once.
static void be_first(int index) {
    for (long i; (i = frontier) < scaled(20000);) {
        objc_setAssociatedObject(fresh_owners[i], &own_keys[index], owner, OBJC_ASSOCIATION_ASSIGN);
        CHECK_PTR_EQ(objc_getAssociatedObject(fresh_owners[i], &own_keys[index]), owner);
        atomic_compare_exchange_strong(&frontier, &i, i + 1);
    }
}

static void first_associations(void) {
    owner = (id)probe_class();
    for (int round = 0; round < 10; round++) {
        for (long i = 0; i < scaled(20000); i++) fresh_owners[i] = new_probe();
        frontier = 0;
        race(4, be_first);
        for (long i = 0; i < scaled(20000); i++) objc_release(fresh_owners[i]);
    }
}

int main(void) {
    first_associations();
    Class classes[] = {probe_class(), overriding("Own", "retain", AS_IMP(probe_retain))};
    for (int i = 0; i < 2; i++) {
        value_class = classes[i];
        owner = new_probe();
        set_a_new_value();
        race(4, set_and_get);
        objc_release(owner);
        CHECK_ALIVE(0);
    }
}
