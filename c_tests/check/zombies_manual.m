// Dead objects reached from code that counts by hand.
// uses: base
// variant: clang-19 abi-2.2
// checks: own
#include "parts/gallery.h"
#include <Block.h>
#include <objc/NSObject.h>

@interface Ledger : NSObject
@end

@implementation Ledger
- (void)dealloc {
    // Far more than the history holds, and none of it may hide the last release.
    for (int i = 0; i < 50; i++) [[self retain] release];
    [super dealloc];
}
@end

@interface Counted : Ledger
@end

@implementation Counted
- (id)retain {
    return [super retain];
}
- (oneway void)release {
    [super release];
}
@end

OWN_FRAME static void give_up(id object) {
    [object release];
    NO_TAIL_CALL;
}

static id dead(Class class) {
    id object = [class new];
    give_up(object);
    return object;
}

static void release(void) { [dead([Ledger class]) release]; }
static void retain(void) { [dead([Counted class]) retain]; }
static void dealloc(void) { [dead([Ledger class]) dealloc]; }

static void autorelease(void) {
    @autoreleasepool {
        [dead([Ledger class]) autorelease];
    }
}

OWN_FRAME static id autoreleased(void) {
    id object = [[Ledger new] autorelease];
    NO_TAIL_CALL;
    return object;
}

static void dies_in_pool(void) {
    @autoreleasepool {
        give_up(autoreleased());
    }
}

static void outlives_pool(void) {
    id object;
    @autoreleasepool {
        object = autoreleased();
    }
    [object hash];
}

static void block_release(void) {
    int captured = getpid();
    int (^block)(void) = Block_copy(^{ return captured; });
    Block_release(block);
    Block_release(block);
}

static void no_pool(void) {
    for (int i = 0; i < 3; i++) autoreleased();
}

static void correct(void) {
    @autoreleasepool {
        give_up([autoreleased() retain]);
        give_up([Counted new]);
    }
}

int main(int argc, char **argv) {
    PLAY_IF_NAMED(release);
    PLAY_IF_NAMED(retain);
    PLAY_IF_NAMED(dealloc);
    PLAY_IF_NAMED(autorelease);
    PLAY_IF_NAMED(dies_in_pool);
    PLAY_IF_NAMED(outlives_pool);
    PLAY_IF_NAMED(block_release);
    PLAY_IF_NAMED(no_pool);
    PLAY_IF_NAMED(correct);

    // A static libarcrt-base counts as part of the program, and TSan keeps its -release on the stack.
    bool may_show_base = test_mode_is("static") && test_mode_is("tsan");
    CHECK_FINDS(release, "release of an object of class Ledger",
                may_show_base ? "give_up " : "Last released, on thread 1:\n    give_up ");
    CHECK_FINDS(retain, "retain of an object of class Counted", "Last released", "give_up",
                "release       0  give_up");
    CHECK_FINDS(dealloc, "message -dealloc sent to");
    CHECK_FINDS(autorelease, "autorelease of an object of class Ledger");
    CHECK_FINDS(dies_in_pool, "Ledger died while an autorelease pool still holds it", "give_up",
                "Autoreleased", "autoreleased zombies_manual.m:");
    CHECK_FINDS(outlives_pool, "-hash", "Last released by a pool", "autorelease   1  autoreleased ", "drain");
    CHECK_FINDS(block_release, "release of a block");
    CHECK_FINDS(no_pool, "pools: an object of class Ledger was autoreleased with no pool",
                "autoreleased zombies_manual.m:", "happened 3 times");
    CHECK_SILENT(correct);
}
