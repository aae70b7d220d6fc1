#include "operations.h"

#include "root.h"
#include <Block.h>
#include <objc/objc-arc.h>

enum { OBJECTS_IN_A_POOL = 1000 };

static void on_own_object(void (*work)(void *, long), long count) {
    id object = [Pair alloc];
    work(object, count);
    objc_release(object);
}

void retain_and_release_object(void *object, long count) {
    while (count--) objc_release(objc_retain(object));
}

void retain_and_release(long count) { on_own_object(retain_and_release_object, count); }

void store_strong(long count) {
    id even = [Pair alloc], odd = [Pair alloc], variable = nil;
    while (count--) objc_storeStrong(&variable, count & 1 ? odd : even);
    objc_release(variable);
    objc_release(even);
    objc_release(odd);
}

void create_and_free(long count) {
    while (count--) objc_release([Pair alloc]);
}

void create_and_autorelease(long count) {
    for (; count > 0; count -= OBJECTS_IN_A_POOL) {
        @autoreleasepool {
            for (int i = 0; i < OBJECTS_IN_A_POOL; i++) objc_autorelease([Pair alloc]);
        }
    }
}

void push_and_pop(long count) {
    // The outer pool holds an object, as it would in a running program.
    @autoreleasepool {
        objc_autorelease([Pair alloc]);
        while (count--) objc_autoreleasePoolPop(objc_autoreleasePoolPush());
    }
}

// What ARC makes of `return object;`.
__attribute__((noinline)) static id returning(id object) {
    return objc_autoreleaseReturnValue(objc_retain(object));
}

void return_and_claim(long count) {
    @autoreleasepool {
        id object = objc_autorelease([Pair alloc]);
        while (count--) objc_release(objc_retainAutoreleasedReturnValue(returning(object)));
    }
}

void load_weak_to_object(void *object, long count) {
    id variable;
    long hits = 0;
    objc_initWeak(&variable, object);
    for (long i = 0; i < count; i++) {
        id loaded = objc_loadWeakRetained(&variable);
        hits += loaded == object;
        objc_release(loaded);
    }
    objc_destroyWeak(&variable);
    require(hits == count, "a weak variable gives its living object");
}

void load_weak(long count) { on_own_object(load_weak_to_object, count); }

void create_with_weak_reference(long count) {
    long survivors = 0;
    while (count--) {
        id object = [Pair alloc], variable;
        objc_initWeak(&variable, object);
        objc_release(object);
        survivors += objc_loadWeakRetained(&variable) != nil;
        objc_destroyWeak(&variable);
    }
    require(!survivors, "a weak variable is cleared");
}

void get_atomic_property(long count) {
    @autoreleasepool {
        Pair *owner = objc_autorelease([Pair alloc]);
        owner.first = objc_autorelease([Pair alloc]);
        while (count--) objc_release(objc_retainAutoreleasedReturnValue(owner.first));
        owner.first = nil;
    }
}

void set_atomic_property(long count) {
    @autoreleasepool {
        Pair *owner = objc_autorelease([Pair alloc]);
        id even = objc_autorelease([Pair alloc]), odd = objc_autorelease([Pair alloc]);
        while (count--) owner.first = count & 1 ? odd : even;
        owner.first = nil;
    }
}

void create_with_association(long count) {
    static char key;
    id value = [Pair alloc];
    long misses = 0;
    // libobjc2 autoreleases what the getter returns.
    @autoreleasepool {
        while (count--) {
            id owner = [Pair alloc];
            objc_setAssociatedObject(owner, &key, value, OBJC_ASSOCIATION_RETAIN_NONATOMIC);
            misses += objc_getAssociatedObject(owner, &key) != value;
            objc_release(owner);
        }
    }
    objc_release(value);
    require(!misses, "an association is kept");
}

void copy_and_release_block(long count) {
    id captured = [Pair alloc];
    id (^block)(void) = ^{ return captured; };
    while (count--) Block_release(Block_copy(block));
    objc_release(captured);
}

void synchronize_on_object(void *object, long count) {
    while (count--) {
        @synchronized((id)object) {}
    }
}

void synchronize(long count) { on_own_object(synchronize_on_object, count); }
