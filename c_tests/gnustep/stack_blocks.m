// Base retains a stack block to keep it. For everyone else, objc_retain returns its argument.
// library: parts/foundation.m
#include "parts/foundation.h"
#include "test.h"

typedef int (^Answer)(void);

__attribute__((noinline)) static Answer kept_answer(int value) {
    Answer on_stack = ^{ return value; };
    CHECK_PTR_EQ(objc_retain(on_stack), on_stack);
    return mock_keep_block(on_stack);
}

int main(void) {
    Answer first = kept_answer(1), second = kept_answer(2);
    CHECK(first != second);
    CHECK(first() == 1 && second() == 2);

    CHECK_PTR_EQ(mock_keep_block(first), first);
    objc_release(first);
    CHECK_EQ(first(), 1);
    objc_release(first);
    objc_release(second);
}
