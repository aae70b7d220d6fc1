// Blocks laid out by hand, as other languages' bindings make them, in a program with no classes.
// gcc gives the block classes copy relocations here.
#include "test.h"
#include <Block.h>
#include <objc/blocks_private.h>
#include <objc/objc-arc.h>

static int copies, disposals;

static void copy(void *to, void *from) {
    CHECK(to != from);
    copies++;
}

static void dispose(void *block) {
    CHECK(_Block_isDeallocating(block));
    CHECK(!_Block_tryRetain(block));
    disposals++;
}

static void capture_of_unknown_kind(void) {
    void *place;
    _Block_object_assign(&place, NULL, 5);
}

// Runs before the constructors that have no priority.
__attribute__((constructor(101))) static void run(void) {
    struct Block_descriptor descriptor = {0, sizeof(struct Block_layout), copy, dispose, "v8@?0"};
    struct Block_layout stack = {&_NSConcreteStackBlock, BLOCK_HAS_COPY_DISPOSE, 0, NULL, &descriptor};
    CHECK(!_Block_has_signature(&stack) && !_Block_signature(&stack) && !_Block_signature(NULL));
    stack.flags |= BLOCK_HAS_SIGNATURE;
    CHECK(_Block_has_signature(&stack) && !_Block_use_stret(&stack) && !_Block_use_stret(NULL));
    CHECK(_Block_use_stret(&(struct Block_layout){.flags = BLOCK_USE_STRET | BLOCK_HAS_SIGNATURE}));
    CHECK(!_Block_use_stret(&(struct Block_layout){.flags = BLOCK_USE_STRET}));
    CHECK(_Block_tryRetain(&stack) && !_Block_isDeallocating(&stack));
    CHECK_PTR_EQ(objc_retain((id)&stack), &stack);
    objc_release((id)&stack);
    CHECK_EQ(copies, 0);

    struct Block_layout *heap = _Block_copy(&stack);
    CHECK_PTR_EQ(heap->isa, &_NSConcreteMallocBlock);
    CHECK_STR_EQ(_Block_signature(heap), "v8@?0");
    CHECK_STR_EQ(block_getType_np(heap), "v8@?0");
    CHECK(_Block_tryRetain(heap) && !_Block_isDeallocating(heap));
    objc_retain((id)heap);
    _Block_release(heap);
    _Block_release(heap);
    CHECK_EQ(disposals, 0);
    objc_release((id)heap);
}

static void a_cell_moves_whatever_its_isa(const void *isa) {
    enum { VARIABLE = 8 };
    struct Cell {
        const void *isa;
        struct Cell *forwarding;
        int flags, size;
        long value;
    } cell = {isa, &cell, 0, sizeof cell, 42}, *first, *second;
    _Block_object_assign(&first, &cell, VARIABLE);
    _Block_object_assign(&second, &cell, VARIABLE);
    CHECK(first != &cell && first == second && cell.forwarding == first && first->value == 42);
    _Block_object_dispose(first, VARIABLE);
    _Block_object_dispose(second, VARIABLE);
    _Block_object_dispose(&cell, VARIABLE);
}

int main(void) {
    a_cell_moves_whatever_its_isa(NULL);
    a_cell_moves_whatever_its_isa((void *)1);
    a_cell_moves_whatever_its_isa(&copies);
    CHECK_EQ(copies, 1);
    CHECK_EQ(disposals, 1);
    CHECK_FATAL(capture_of_unknown_kind, "passed 5 as the kind of a capture");
}
