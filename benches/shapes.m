// Builds a heap of some shape, for the benchmarks of the checks. It prints the wall clock and its
// processor time, and then exits, or waits for a signal. With no argument it lists the shapes.
//
//     shapes SHAPE SIZE [wait]
#include <objc/NSObject.h>
#include <objc/runtime.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

@interface Node : NSObject {
    id _left;
}
@property(nonatomic, retain) id right;
@end

@implementation Node
- (void)setLeft:(id)node {
    _left = [node retain];
}
@end

void *volatile root;

static Node *new_tree(long size) {
    if (size == 0) return nil;
    Node *node = [Node new], *left = new_tree(size / 2), *right = new_tree((size - 1) / 2);
    [node setLeft:left];
    node.right = right;
    [left release], [right release];
    return node;
}

static void cycles(long size) {
    for (long i = 0; i < size / 2; i++) {
        Node *first = [Node new], *second = [Node new];
        first.right = second;
        [second setLeft:first];
        [first release], [second release];
    }
}

// A global owns it. A tenth of the objects are leaked in pairs.
static void tree(long size) {
    root = new_tree(size - size / 10);
    cycles(size / 10);
}

static Node *new_list(long size, Node *last) {
    for (long i = 0; i < size; i++) {
        Node *node = [Node new];
        node.right = last;
        [last release];
        last = node;
    }
    return last;
}

// One list is held, one is lost, and one is a ring.
static void lists(long size) {
    root = new_list(size / 3, nil);
    new_list(size / 3, nil);
    Node *end = [Node new], *ring = new_list(size / 3, end);
    end.right = ring;
    [ring release];
}

// A C array in no order, whose objects all own one more.
static void array(long size) {
    Node *shared = [Node new], **all = root = malloc(size * sizeof *all);
    for (long i = 0; i < size; i++) {
        long other = random() % (i + 1);
        all[i] = all[other];
        all[other] = [Node new];
        [all[other] setLeft:shared];
    }
    [shared release];
}

static void lost(long size) {
    for (long i = 0; i < size; i++) root = [Node new];
}

// Each level calls the next from one of two places, so each number has a stack of its own.
#define LEVEL(name, next) \
    __attribute__((noinline)) static void name(long number, void (*work)(void)) { \
        if (number & 1) { \
            __asm__ volatile("nop"); \
            next(number >> 1, work); \
            __asm__ volatile("nop"); \
        } else { \
            next(number >> 1, work); \
            __asm__ volatile("nop; nop"); \
        } \
    }
#define LEVELS(name, next) LEVEL(name##3, next) LEVEL(name##2, name##3) LEVEL(name##1, name##2) LEVEL(name, name##1)
#define WORK(number, work) work()
LEVELS(e, WORK) LEVELS(d, e) LEVELS(c, d) LEVELS(b, c) LEVELS(at_stack, b)

static void lose_object(void) { root = [Node new]; }
static void lose_block(void) { root = malloc(24); }
static void keep_object(void) { root = new_list(1, root); }

// These three make one object or block for each ten of `size`.
static void lost_at_stacks(long size) {
    for (long i = 0; i < size / 10; i++) at_stack(i, lose_object);
}

static void blocks_at_stacks(long size) {
    for (long i = 0; i < size / 10; i++) at_stack(i, lose_block);
}

static void held_at_stacks(long size) {
    for (long i = 0; i < size / 10; i++) at_stack(i, keep_object);
}

// A class for each hundred of `size`, with a finding of its own: a lost object or a cycle.
static void findings(long size) {
    for (long i = 0; i < size / 100; i++) {
        char name[32];
        snprintf(name, sizeof name, "Kind%ld", i);
        Class kind = objc_allocateClassPair([Node class], name, 0);
        objc_registerClassPair(kind);
        Node *node = [kind new];
        if (i % 2) node.right = node, [node release];
    }
}

// A list in plain memory.
static void blocks(long size) {
    for (long i = 0; i < size; i++) {
        void **block = calloc(1, 40);
        *block = root;
        root = block;
    }
}

// 100 bytes of noise for each of `size`, beside some objects and blocks that it might point to.
static void buffer(long size) {
    blocks(size / 100);
    uint64_t *words = malloc(size * 100), noise = 1;
    for (long i = 0; i < size * 100 / 8; i++) words[i] = noise = noise * 6364136223846793005u + 1442695040888963407u;
    words[0] = (uintptr_t)root;
    words[1] = (uintptr_t)new_tree(size / 100);
    root = words;
}

// 32 GiB, of which a page is in use for each hundred of `size`.
static void sparse(long size) {
    size_t length = (size_t)32 << 30, pages = size / 100;
    char *start = root = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) exit(1);
    for (size_t i = 0; i < pages; i++) *(id *)(start + length / pages / 8 * 8 * i) = [Node new];
}

static double seconds(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

static void *keep_busy(void *unused) {
    for (;; usleep(1000)) {
        Node *node = [Node new];
        node.right = root;
        root = node;
        [node.right release];
    }
    return unused;
}

static double parent_seconds;

// The tree, inherited by a child whose other thread is at work as it exits.
static void worker(long size) {
    tree(size);
    parent_seconds = seconds(CLOCK_PROCESS_CPUTIME_ID);
    int status;
    if (fork() != 0) _exit(wait(&status) < 0 || status != 0);
    pthread_t thread;
    if (pthread_create(&thread, NULL, keep_busy, NULL) != 0) exit(1);
    usleep(10000);
}

#define SHAPE(name) {#name, name}
static const struct {
    const char *name;
    void (*build)(long size);
} SHAPES[] = {SHAPE(tree), SHAPE(cycles), SHAPE(lists), SHAPE(array), SHAPE(lost), SHAPE(lost_at_stacks),
              SHAPE(blocks_at_stacks), SHAPE(held_at_stacks), SHAPE(findings), SHAPE(blocks), SHAPE(buffer), SHAPE(sparse),
              SHAPE(worker)};

int main(int argc, char **argv) {
    for (size_t i = 0; i < sizeof SHAPES / sizeof *SHAPES; i++) {
        if (argc == 1) puts(SHAPES[i].name);
        if (argc < 3 || strcmp(argv[1], SHAPES[i].name) != 0) continue;
        SHAPES[i].build(atol(argv[2]));
        printf("%f %f\n", seconds(CLOCK_MONOTONIC), parent_seconds + seconds(CLOCK_PROCESS_CPUTIME_ID));
        fflush(stdout);
        if (argc > 3) pause();
        return 0;
    }
    if (argc > 1) fprintf(stderr, "usage: %s SHAPE SIZE [wait]\n", argv[0]);
    return argc > 1;
}
