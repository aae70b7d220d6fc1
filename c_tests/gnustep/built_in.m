// Base linked into the program, beside a shared or a static runtime.
// with: parts/foundation_built_in.m
#include "parts/habits.h"

int main(void) {
    check_copy_starts_afresh(copy_in_library);
    check_weak_slots_can_move();
    pop_one_token_twice();
}
