// Classes that are made, used and freed inside a superclass's +initialize.
// with: ../support/tracked.m
#include "tracked.h"

enum { ROUNDS = 200, CLASS_SIZE = 136 };

static int subclasses_initialized;
static void *filler[ROUNDS];

static long two(void) { return 2; }

@interface Factory : Tracked
@end
@implementation Factory
+ (void)initialize {
    if (self != [Factory class]) {
        subclasses_initialized++;
        return;
    }
    // Sooner or later one has the address of an earlier one.
    for (int i = 0; i < ROUNDS; i++) {
        Class temporary = objc_allocateClassPair(self, "Temporary", 0);
        objc_registerClassPair(temporary);
        [temporary class];
        objc_disposeClassPair(temporary);
    }
}
@end

@interface Observed : Tracked
@end
@implementation Observed
+ (void)initialize {
    Observed *objects[ROUNDS];
    for (int i = 0; i < ROUNDS; i++) {
        objects[i] = [self new];
        object_addMethod_np(objects[i], @selector(answer), (IMP)(void *)two, "q@:");
        CHECK_EQ([objects[i] answer], 2);
    }
    for (int i = 0; i < ROUNDS; i++) objc_release(objects[i]);
    // These take the place of the hidden classes.
    for (int i = 0; i < ROUNDS; i++) filler[i] = calloc(1, CLASS_SIZE);
}
- (long)answer { return 1; }
@end

static void temporary_classes(void) {
    [Factory class];
    CHECK_EQ(subclasses_initialized, ROUNDS);
}

static void hidden_classes(void) {
    static const char zeroes[CLASS_SIZE];
    [Observed class];
    for (int i = 0; i < ROUNDS; i++) {
        CHECK(memcmp(filler[i], zeroes, CLASS_SIZE) == 0);
        free(filler[i]);
    }
}

int main(void) {
    hidden_classes();
    temporary_classes();
}
