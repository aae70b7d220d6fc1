// Calls of NSCopyObject that have no slot cannot be rebound, so objects get a raw isa.
// library: parts/foundation_symbolic.m
#include "parts/habits.h"
#include "parts/isa.h"

int main(void) {
    id object = [MockObject new];
    CHECK(!has_packed_isa(object));
    [object release];
    check_copy_starts_afresh(copy_in_library);
    check_weak_slots_can_move();
}
