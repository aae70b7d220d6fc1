// Without ARC an ivar does not say whether it owns its object.
// uses: base
// variant: clang-19 abi-2.2
// checks: own
#include "parts/leaks.h"
#include <Block.h>
#include <objc/NSObject.h>
#include <pthread.h>

@interface Node : NSObject {
  @public
    id _plain, _kept;
    void (^_action)(void);
}
@property(retain) id child;
@property(assign) id parent;
@end

@implementation Node
- (void)keep:(id)object {
    _kept = [object retain];
}
- (void)visit {
    [_plain retain];
    [_plain hash];
    [_plain release];
    [[_plain retain] autorelease];
}
- (void)captureItself {
    _action = Block_copy(^{ [self hash]; });
}
- (void)captureItselfLoosely {
    __block id loose = self;
    _action = Block_copy(^{ [loose hash]; });
}
@end

@interface Owner : NSObject {
    Node *_part;
}
@end

@implementation Owner
- (id)init {
    _part = [[Node alloc] init];
    _part.child = self;
    return self;
}
@end

static Node *shared_node(void) {
    static Node *shared;
    return shared ?: (shared = [Node new]);
}

// It is the first to ask for the shared node, which then holds it, but it does not own the node.
@interface Listener : NSObject {
    Node *_source;
}
@end

@implementation Listener
- (id)init {
    Node *(*volatile get)(void) = shared_node;
    _source = get();
    _source.child = self;
    return self;
}
@end

static void properties(void) {
    Node *a = [[Node new] autorelease], *b = [[Node new] autorelease];
    a.child = b;
    b.child = a;
}

static void setter(void) {
    Node *node = [[Node new] autorelease];
    [node keep:node];
}

static void *outlive(void *main_thread) {
    CHECK_EQ(pthread_join((pthread_t)main_thread, NULL), 0);
    @autoreleasepool {
        setter();
    }
    exit(0);
}

// The kernel still lists the main thread, but it can hold nothing.
static void ended_thread(void) {
    [[Node new] release];
    pthread_t other;
    CHECK_EQ(pthread_create(&other, NULL, outlive, (void *)pthread_self()), 0);
    pthread_exit(NULL);
}

static void initialiser(void) { [[[Owner alloc] init] release]; }
static void block(void) { [[[Node new] autorelease] captureItself]; }

// The root is lost, but nothing that it holds owns it.
static void no_cycle(void) {
    Node *root = [Node new], *child = [[Node new] autorelease];
    root.child = child;
    child.parent = child->_plain = root;
    [child visit];
    [root captureItselfLoosely];
}

static void no_leak(void) { [[[Listener alloc] init] release]; }

int main(int argc, char **argv) {
    @autoreleasepool {
        PLAY_IF_NAMED(properties);
        PLAY_IF_NAMED(setter);
        PLAY_IF_NAMED(ended_thread);
        PLAY_IF_NAMED(initialiser);
        PLAY_IF_NAMED(block);
        PLAY_IF_NAMED(no_leak);
        PLAY_IF_NAMED(no_cycle);
    }
    CHECK_FINDS(properties, ": Node._child -> Node._child -> Node, at ");
    CHECK_FINDS(block, ": Node._action -> block -> Node, at ");
    CHECK_SILENT(no_leak);
    CHECK_NO_CYCLE(no_cycle);
    // Stale words in ThreadSanitizer's own memory hide these at random.
    if (test_mode_is("tsan")) return 0;

    CHECK_FINDS(setter, ": Node._kept -> Node, at ");
    CHECK_FINDS(initialiser, ": Owner._part -> Node._child -> Owner, at ");
    // qemu does not say which threads have ended, and AddressSanitizer cannot join the main one.
    if (!test_mode_is("qemu") && !test_mode_is("asan"))
        CHECK_FINDS(ended_thread, ": Node._kept -> Node, at ");
}
