// A category alone, for the copy of the class in the library that this one is linked against.
// library: own_copy_2.m
#include "tracked.h"

@interface Knob : Tracked
@end

@implementation Knob (Extended)
- (int)extension { return 3; }
@end

int ask_extended_copy(void) { return [[Knob new] extension]; }
