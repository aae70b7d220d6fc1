// The search for leaks in a large heap: its time, and the memory that the checks take in all.
//
//     make bench-leaks [OBJECTS=10000000]
//
// The objects form a tree that a global owns, except for a tenth, which are leaked in pairs.
#include <objc/NSObject.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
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

Node *root;

static Node *new_tree(long size) {
    if (size == 0) return nil;
    Node *node = [Node new], *left = new_tree(size / 2), *right = new_tree((size - 1) / 2);
    [node setLeft:left];
    node.right = right;
    [left release], [right release];
    return node;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

static double cpu_seconds(struct rusage use) {
    return use.ru_utime.tv_sec + use.ru_stime.tv_sec + (use.ru_utime.tv_usec + use.ru_stime.tv_usec) / 1e6;
}

// Tells its parent when it begins to exit.
static int build_heap(long objects) {
    root = new_tree(objects - objects / 10);
    for (long i = 0; i < objects / 20; i++) {
        Node *first = [Node new], *second = [Node new];
        first.right = second;
        [second setLeft:first];
        [first release], [second release];
    }
    struct rusage use;
    getrusage(RUSAGE_SELF, &use);
    printf("%f %f\n", now(), cpu_seconds(use));
    return fflush(stdout);
}

// Returns the largest resident size, in bytes, of the process or of the copy that searches it.
static double run(char **argv, const char *checks) {
    int ends[2];
    if (pipe(ends) != 0) exit(1);
    pid_t child = fork();
    if (child == 0) {
        dup2(ends[1], STDOUT_FILENO);
        if (checks) setenv("ARCRT_CHECK", checks, 1);
        execl(argv[0], argv[0], argv[1], "build", NULL);
        _exit(1);
    }
    close(ends[1]);
    double began, cpu_before;
    struct rusage use;
    int status;
    if (fscanf(fdopen(ends[0], "r"), "%lf %lf", &began, &cpu_before) != 2 || wait4(child, &status, 0, &use) != child) exit(1);
    if (!WIFEXITED(status) || WEXITSTATUS(status) != (checks ? 23 : 0)) exit(1);
    if (checks) printf("search: %.2f s, of which %.2f s on the CPU\n", now() - began, cpu_seconds(use) - cpu_before);
    fflush(stdout);
    return use.ru_maxrss * 1024.0;
}

int main(int argc, char **argv) {
    long objects = argc > 1 ? atol(argv[1]) : 0;
    if (objects < 20) return fprintf(stderr, "usage: %s OBJECTS\n", argv[0]), 2;
    if (argc > 2) return build_heap(objects);
    double plain = run(argv, NULL);
    printf("extra bytes for each of %ld objects: %.0f\n", objects, (run(argv, "all") - plain) / objects);
}
