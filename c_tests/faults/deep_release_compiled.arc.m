// Very long chains as ARC builds them, through ivars, blocks and __block variables.
// uses: base
#include "racing.h"
#include "specimen.h"

@interface Node : Specimen
@property(nonatomic, strong) id next;
@end
@implementation Node
@end

static id head;

static id by_ivar(id next) {
    Node *node = [Node new];
    node.next = next;
    return node;
}

// Only the innermost block holds an object, so no dealloc comes between the blocks.
static id by_block(id next) {
    return ^{ return next; };
}

static id by_block_variable(id next) {
    __block id shared = next;
    return ^{ return shared; };
}

static id by_turns(id next) { return by_ivar(by_block(next)); }

static void build_and_release(id (*link)(id), long count) {
    @autoreleasepool {
        head = [Specimen new];
        while (count--) head = link(head);
    }
    CHECK(objects_alive() > 0);
    head = nil;
    CHECK_ALIVE(0);
}

static void each_chain(void) {
    build_and_release(by_ivar, scaled(1000000));
    build_and_release(by_block, scaled(200000));
    build_and_release(by_block_variable, scaled(200000));
    build_and_release(by_turns, scaled(100000));
}

int main(void) {
    // The main stack holds more frames than ThreadSanitizer can track.
    if (!test_mode_is("tsan")) each_chain();
    join(start_thread_with_stack(each_chain, 256 << 10));
}
