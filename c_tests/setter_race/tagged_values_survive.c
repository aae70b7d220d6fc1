// Racing nonatomic setters are harmless with tagged pointers, which nothing frees.
// skip: tsan (the race on the variable is real, and intended)
#include "property.h"

static void set_and_read_back(int index) {
    for (long i = 0; i < STORES; i++) {
        set_nonatomic(tagged_value(index * STORES + i));
        id seen = objc_retain(get_nonatomic());
        CHECK_STR_EQ(object_getClassName(seen), "Marking");
        CHECK(_objc_getTaggedPointerValue(seen) < THREADS * STORES);
        objc_release(seen);
    }
}

int main(void) {
    set_nonatomic(tagged_value(0));
    race(THREADS, set_and_read_back);
    CHECK_TRAIL("");
    printf("nonatomic, tagged values: survived %d stores\n", THREADS * STORES);
}
