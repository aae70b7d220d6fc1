// gcc: runtime
// with: parts/root.m
#include "parts/language.h"
#include <objc/NXConstStr.h>

@interface Pair : Root {
@public
    id items[2];
    unsigned long changes;
}
@end
@implementation Pair
- (unsigned long)countByEnumeratingWithState:(struct __objcFastEnumerationState *)state
                                     objects:(id *)buffer
                                       count:(unsigned long)count {
    state->itemsPtr = items;
    state->mutationsPtr = &changes;
    return state->state++ ? 0 : 2;
}
@end

static void throw_it(id collection) { @throw collection; }

static void enumeration(void) {
    Pair *pair = [Pair new];
    pair->items[0] = pair->items[1] = pair;
    objc_setEnumerationMutationHandler(throw_it);
    @try {
        for (id item in pair) note(item == pair ? "item" : "wrong");
        for (Pair *item in pair) item->changes++;
    } @catch (Pair *changed) {
        note("changed");
    }
    CHECK_JOURNAL("item item changed ");
    object_dispose(pair);
}

int main(void) {
    run_language_tests();
    enumeration();
    CHECK_STR_EQ([@"literal" cString], "literal");
    CHECK_EQ([@"literal" length], 7);
    CHECK([@"literal" isEqual:@"literal"] && [@"literal" class] == objc_getClass("NXConstantString"));
}
