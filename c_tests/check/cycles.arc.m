// Retain cycles in ARC code, and the look-alikes that are no leak.
// uses: base
// variant: clang-19 abi-2.2
// cflags: -Wno-arc-retain-cycles
// checks: own
#include "parts/leaks.h"
#include <objc/NSObject.h>
#include <objc/runtime.h>
#include <pthread.h>

@interface Ledger : NSObject
@property(nonatomic, copy) void (^onChange)(void);
@property(nonatomic, strong) id next;
@property(nonatomic, weak) id weakOwner;
@property(nonatomic, unsafe_unretained) id plainOwner;
@end

@implementation Ledger
- (void)watchItself {
    self.onChange = ^{ [self hash]; };
}
@end

// A collection owns its elements, whoever retained them.
@interface NSMutableArray : NSObject
@end

@interface GSMutableArray : NSMutableArray
@property(nonatomic) void *element;
@end
@implementation GSMutableArray
- (unsigned long)count {
    return 1;
}
- (id)objectEnumerator {
    return self;
}
- (id)nextObject {
    return (__bridge id)self.element;
}
@end

static Ledger *global;

static void block(void) { [[Ledger new] watchItself]; }

static void large_block(void) {
    Ledger *ledger = [Ledger new];
    struct { long double values[100]; } table = {{getpid()}};
    ledger.onChange = ^{ printf("%Lg %lu", table.values[0], [ledger hash]); };
}

static void block_variable(void) {
    __block Ledger *ledger = [Ledger new];
    ledger.onChange = ^{ [ledger hash]; };
}

static void recursive_block(void) {
    __block void (^again)(void);
    again = ^{ again(); };
}

static void nested_blocks(void) {
    Ledger *ledger = [Ledger new];
    __weak Ledger *weak = ledger;
    __unsafe_unretained Ledger *plain = ledger;
    void (^inner)(void) = ^{ (void)weak, (void)plain, [ledger hash]; };
    ledger.onChange = ^{ inner(); };
}

static void association(void) {
    Ledger *ledger = [Ledger new];
    NSObject *owner = [NSObject new];
    ledger.next = owner;
    objc_setAssociatedObject(owner, &global, ledger, OBJC_ASSOCIATION_RETAIN);
}

static void array(void) {
    GSMutableArray *array = [GSMutableArray new];
    Ledger *ledger = [Ledger new];
    ledger.next = array;
    array.element = (__bridge_retained void *)ledger;
}

static void ring(void) {
    Ledger *first = [Ledger new], *last = first;
    for (int i = 1; i < 20000; i++) {
        Ledger *link = [Ledger new];
        link.next = last;
        last = link;
    }
    first.next = last;
}

static void many(void) {
    for (int i = 0; i < 50; i++) block();
}

static void two_ways(void) {
    Ledger *ledger = [Ledger new];
    ledger.next = ledger;
    [ledger watchItself];
}

OWN_FRAME static void two_lines(void) {
    Ledger *first = [Ledger new], *second = [Ledger new];
    GUILTY(first.next = first);
    GUILTY(second.next = second);
    NO_TAIL_CALL;
}

static void *churn(__attribute__((unused)) void *argument) {
    for (;;) global = [Ledger new];
}

static void beside_a_busy_thread(void) {
    block();
    pthread_t thread;
    CHECK_EQ(pthread_create(&thread, NULL, churn, NULL), 0);
    pthread_detach(thread);
    printf("once");
}

static void inherited_by_a_child(void) {
    block();
    TestChild child = test_fork();
    if (child.pid == 0) {
        global = [Ledger new];
        exit(0);
    }
    CHECK_EXITED(test_wait(child), 0);
}

static void no_leak(void) {
    // A global holds this cycle, through another object.
    global = [Ledger new];
    global.next = [Ledger new];
    [global.next watchItself];
}

// The root is lost, but nothing that it holds owns it.
static void no_cycle(void) {
    Ledger *root = (__bridge Ledger *)(__bridge_retained void *)[Ledger new], *child = [Ledger new];
    root.next = child;
    child.weakOwner = child.plainOwner = root;
    objc_setAssociatedObject(child, &global, root, OBJC_ASSOCIATION_ASSIGN);
    __weak Ledger *weak = root;
    __unsafe_unretained Ledger *plain = root;
    __block __unsafe_unretained Ledger *shared = root;
    __block __weak Ledger *shared_weak = root;
    void *pointer = (__bridge void *)root;
    root.onChange = ^{ (void)weak, (void)plain, (void)shared, (void)shared_weak, (void)pointer; };
}

int main(int argc, char **argv) {
    @autoreleasepool {
        PLAY_IF_NAMED(block);
        PLAY_IF_NAMED(large_block);
        PLAY_IF_NAMED(block_variable);
        PLAY_IF_NAMED(recursive_block);
        PLAY_IF_NAMED(nested_blocks);
        PLAY_IF_NAMED(association);
        PLAY_IF_NAMED(array);
        PLAY_IF_NAMED(ring);
        PLAY_IF_NAMED(many);
        PLAY_IF_NAMED(two_ways);
        PLAY_IF_NAMED(two_lines);
        PLAY_IF_NAMED(beside_a_busy_thread);
        PLAY_IF_NAMED(inherited_by_a_child);
        PLAY_IF_NAMED(no_leak);
        PLAY_IF_NAMED(no_cycle);
    }
    CHECK_FINDS(block, ": Ledger._onChange -> block -> Ledger, at ", "block in -[Ledger watchItself] cycles.arc.m:");
    CHECK_FINDS(large_block, ": Ledger._onChange -> block -> Ledger, at ");
    CHECK_FINDS(block_variable, ": Ledger._onChange -> block -> __block variable -> Ledger, at ");
    CHECK_FINDS(recursive_block, ": block -> __block variable -> block, at ");
    CHECK_FINDS(nested_blocks, ": Ledger._onChange -> block -> block -> Ledger, at ");
    CHECK_FINDS(association, ": Ledger._next -> NSObject (association) -> Ledger, at ");
    CHECK_FINDS(array, ": Ledger._next -> NSMutableArray -> Ledger, at ");
    CHECK_FINDS(ring, ": Ledger._next (x20000) -> Ledger, at ");
    CHECK_FINDS(many, "happened 50 times");
    CHECK_CONTAINS(reports_of("two_ways", 2), ": Ledger._next -> Ledger, at ", ": Ledger._onChange -> block");
    CHECK_EQ(occurrences(leaks_of("two_lines", 2, 0), "Ledger._next -> Ledger, at two_lines"), 2);
    CHECK_FINDS(inherited_by_a_child, "Ledger._onChange");
    CHECK_SILENT(no_leak);
    CHECK_NO_CYCLE(no_cycle);

    Outcome busy = run_self("beside_a_busy_thread", "ARCRT_CHECK=leaks", NULL);
    CHECK_EXITED(busy, FOUND);
    CHECK_CONTAINS(busy.err, "Ledger._onChange -> block -> Ledger");
    CHECK_STR_EQ(busy.out, "once");
}
