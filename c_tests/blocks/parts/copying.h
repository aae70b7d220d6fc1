// Copies, captures and __block variables, without ARC.
#include "tracked.h"
#include <Block.h>
#include <objc/blocks_private.h>

typedef int (^Counter)(void);

static void *class_word(const void *block) { return *(void *const *)block; }

static void each_kind_is_copied_its_own_way(void) {
    Counter global = ^{ return 1; };
    CHECK_PTR_EQ(class_word(global), &_NSConcreteGlobalBlock);
    CHECK_PTR_EQ(Block_copy(global), global);
    Block_release(global);
    Block_release(global);
    CHECK_PTR_EQ(_Block_copy(NULL), NULL);
    _Block_release(NULL);

    int captured = 5;
    Counter stack = ^{ return captured; };
    CHECK_PTR_EQ(class_word(stack), &_NSConcreteStackBlock);
    CHECK_PTR_EQ(objc_retain((id)stack), stack);
    objc_release((id)stack);
    Block_release(stack);

    Counter heap = Block_copy(stack);
    CHECK(heap != stack);
    CHECK_PTR_EQ(class_word(heap), &_NSConcreteMallocBlock);
    CHECK_PTR_EQ(Block_copy(heap), heap);
    Block_release(heap);
    CHECK_EQ(heap(), 5);
    Block_release(heap);
}

static void every_call_shares_one_count(void) {
    id object = [Tracked new];
    Counter inner = ^{ return object != nil; };
    Counter outer = Block_copy(^{ return inner(); });
    objc_release(object);
    for (int i = 0; i < 70000; i++) CHECK_PTR_EQ(objc_retainBlock((id)outer), outer);
    for (int i = 0; i < 70000; i++) Block_release(outer);
    objc_retain((id)outer);
    Block_release(outer);
    CHECK_EQ(outer(), 1);
    CHECK_LIVE(1);
    objc_release((id)outer);
    CHECK_LIVE(0);
}

__attribute__((noinline)) static void make_counters(Counter *counters, int count) {
    __block int total = 0;
    for (int i = 0; i < count; i++) counters[i] = Block_copy(^{ return ++total; });
    total = 10;
}

static void a_variable_outlives_its_scope(void) {
    enum { COUNT = 70000 };
    static Counter counters[COUNT];
    make_counters(counters, COUNT);
    for (int i = 0; i < COUNT; i++) {
        CHECK_EQ(counters[i](), 11 + i);
        Block_release(counters[i]);
    }
}

static void a_variable_owns_nothing_without_arc(void) {
    __block id object = [Tracked new];
    __block Counter stack = ^{ return object != nil; };
    Counter before = stack, heap = Block_copy(^{ return stack(); });
    CHECK_PTR_EQ(stack, before);
    objc_release(object);
    CHECK_LIVE(0);
    Block_release(heap);
}

static void weak_variables_and_associations_end_with_the_block(void) {
    id weak, value = [Tracked new];
    int captured = 1;
    Counter block = Block_copy(^{ return captured; });
    objc_initWeak(&weak, (id)block);
    objc_setAssociatedObject((id)block, &weak, value, OBJC_ASSOCIATION_RETAIN_NONATOMIC);
    objc_release(value);
    CHECK_PTR_EQ(class_word(block), &_NSConcreteMallocBlock);
    CHECK_PTR_EQ(objc_getAssociatedObject((id)block, &weak), value);
    CHECK_PTR_EQ(objc_loadWeakRetained(&weak), block);
    Block_release(block);
    CHECK_LIVE(1);
    Block_release(block);
    CHECK_PTR_EQ(objc_loadWeakRetained(&weak), nil);
    CHECK_LIVE(0);
    objc_destroyWeak(&weak);
}

static void check_copying(void) {
    each_kind_is_copied_its_own_way();
    every_call_shares_one_count();
    a_variable_outlives_its_scope();
    a_variable_owns_nothing_without_arc();
    weak_variables_and_associations_end_with_the_block();
}
