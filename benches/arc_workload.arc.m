// An ARC program with no Foundation. It grows trees whose nodes have weak parents, properties and
// block callbacks, works on them and drops them: first on one thread, then on two that each finish
// the trees which the other grew.
//
// For a profile, `arc_workload one` or `arc_workload two` runs that part alone for a few seconds.
#include "support/measure.h"
#include "support/root.h"
#include <pthread.h>
#include <semaphore.h>
#include <string.h>

enum { DEPTH = 10, LEAVES = 1 << DEPTH, NODES = 2 * LEAVES - 1, TREES = 20, QUEUE_LENGTH = 4 };

@interface Style : Root
@property(nonatomic) long weight;
@end
@implementation Style
@end

@interface Node : Root
@property(nonatomic, strong) Node *left, *right;
@property(nonatomic, weak) Node *parent;
@property(atomic, strong) Style *style;
@property(nonatomic, copy) long (^measure)(void);
@end

@implementation Node
+ (instancetype)treeOfDepth:(int)depth {
    Node *node = [self new];
    node.style = [Style new];
    node.style.weight = 1;
    if (depth == 0) {
        __weak Node *leaf = node;
        node.measure = ^{ return leaf.style.weight; };
        return node;
    }
    node.left = [self treeOfDepth:depth - 1];
    node.right = [self treeOfDepth:depth - 1];
    node.left.parent = node;
    node.right.parent = node;
    return node;
}

- (void)visit:(void (^)(Node *))visitor {
    visitor(self);
    [self.left visit:visitor];
    [self.right visit:visitor];
}

- (long)depth {
    long depth = 0;
    for (Node *ancestor = self.parent; ancestor; ancestor = ancestor.parent) depth++;
    return depth;
}
@end

static Node *grow(void) {
    @autoreleasepool {
        return [Node treeOfDepth:DEPTH];
    }
}

static void finish(Node *tree) {
    @autoreleasepool {
        Style *bold = [Style new];
        bold.weight = 3;
        [tree visit:^(Node *node) {
            Node *left = node.left;
            node.left = node.right;
            node.right = left;
            node.style = bold;
        }];
        __block long total = 0;
        [tree visit:^(Node *node) {
            if (node.measure) total += node.measure() * node.depth;
        }];
        require(total == 3 * DEPTH * LEAVES, "every leaf is restyled and finds the root");
    }
}

static void work_alone(long trees) {
    while (trees--) finish(grow());
    require(objects_outstanding() == 0, "every object is freed once");
}

// From one thread to one other.
typedef struct {
    void *trees[QUEUE_LENGTH];
    sem_t filled, vacant;
} Queue;

static Queue queues[2];

static void exchange(long trees, Queue *out, Queue *in) {
    // Growing runs ahead of finishing, so that neither thread waits for the other at every tree.
    const long lead = QUEUE_LENGTH / 2;
    for (long i = 0; i < trees + lead; i++) {
        if (i < trees) {
            sem_wait(&out->vacant);
            out->trees[i % QUEUE_LENGTH] = (__bridge_retained void *)grow();
            sem_post(&out->filled);
        }
        if (i >= lead) {
            sem_wait(&in->filled);
            Node *tree = (__bridge_transfer Node *)in->trees[(i - lead) % QUEUE_LENGTH];
            sem_post(&in->vacant);
            finish(tree);
        }
    }
    require(objects_outstanding() == 0, "each thread frees as many objects as it makes");
}

static void *be_partner(void *trees) {
    exchange((long)trees, &queues[1], &queues[0]);
    return NULL;
}

static void work_in_a_pair(long trees) {
    for (size_t i = 0; i < LENGTH(queues); i++) {
        sem_init(&queues[i].filled, 0, 0);
        sem_init(&queues[i].vacant, 0, QUEUE_LENGTH);
    }
    pthread_t partner;
    require(!pthread_create(&partner, NULL, be_partner, (void *)(trees / 2)), "a thread starts");
    exchange(trees / 2, &queues[0], &queues[1]);
    pthread_join(partner, NULL);
}

int main(int count, char **arguments) {
    if (count > 1) {
        bool alone = !strcmp(arguments[1], "one");
        require(alone || !strcmp(arguments[1], "two"), "the argument is `one` or `two`");
        (alone ? work_alone : work_in_a_pair)(100 * TREES);
        return 0;
    }
    print_cost("ARC workload, one thread", "ns a node", best_time(work_alone, TREES) / NODES, 0);
    print_cost("ARC workload, two threads handing over", "ns a node",
               best_time(work_in_a_pair, 2 * TREES) / NODES, 0);
}
