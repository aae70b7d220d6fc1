// Stacks that are deep or many, the limit on them, and the mode that records only births and deaths.
// uses: base
// checks: own
#include "parts/gallery.h"
#include <Block.h>
#include <arcrt.h>
#include <objc/NSObject.h>

static volatile int steps;

OWN_FRAME static void use_dead(void) {
    id object = [NSObject new];
    [object release];
#line 100
    [object hash];
    steps++;
}

OWN_FRAME static void recurse(int depth) {
    depth ? recurse(depth - 1) : use_dead();
    steps++;
}

OWN_FRAME static void deep(void) {
#line 200
    recurse(2000);
    steps++;
}

#define LEVEL(name, next)                    \
    OWN_FRAME static void name(int path) {   \
        if (path & 1) {                      \
            next(path >> 1), steps++;        \
        } else {                             \
            next(path >> 1), steps--;        \
        }                                    \
        NO_TAIL_CALL;                        \
    }

OWN_FRAME static void make_one(__attribute__((unused)) int path) {
    [[NSObject new] release];
    steps++;
}

LEVEL(first, make_one)
LEVEL(second, first)
LEVEL(third, second)
LEVEL(fourth, third)
LEVEL(fifth, fourth)

OWN_FRAME static void crowded(void) {
    for (int path = 0; path < 32; path++) fifth(path);
    use_dead();
    steps++;
}

static id dead;

OWN_FRAME static void make_dead_at(int depth) {
    depth ? make_dead_at(depth - 1) : [dead = [NSObject new] release];
    steps++;
}

// The last object's stacks differ from a thousand before them only in a frame that is far out.
OWN_FRAME static void breaks_a_habit(void) {
#line 300
    for (int i = 0; i < 1000; i++) make_dead_at(9);
#line 400
    make_dead_at(9);
    [dead hash];
    steps++;
}

static void *volatile seen;
static int room;

OWN_FRAME static void make_dead_beside(int bytes) {
    char array[bytes];
    seen = array;
    make_dead_at(0);
    steps++;
}

OWN_FRAME static void innocent(void) {
    char large[50000];
    seen = large;
    make_dead_beside(64);
    steps++;
}

OWN_FRAME static void guilty(void) {
    make_dead_beside(room);
    steps++;
}

// For some size of the array, both callers come to the same stack pointer. The return address into
// the first then survives in the array.
OWN_FRAME static void frames_vary_in_size(void) {
    static void (*volatile callers[])(void) = {innocent, guilty};
    static volatile int turns = 20;
    room = atoi(getenv("ROOM"));
    for (int turn = 1; turn <= turns; turn++) {
        [[NSObject new] release];
        callers[turn == turns]();
    }
    [dead hash];
    steps++;
}

OWN_FRAME static void handle(__attribute__((unused)) int signal) {
    use_dead();
    steps++;
}

OWN_FRAME static void takes_a_signal(void) {
    signal(SIGUSR1, handle);
#line 500
    raise(SIGUSR1);
    steps++;
}

static void light(void) {
    int captured = getpid();
    long before = arcrt_count_live_objects(Nil);
    id object = [NSObject new];
    int (^block)(void) = Block_copy(^{ return captured; });
    CHECK_EQ(arcrt_count_live_objects(Nil), before + 2);
    // It has no pool, which this mode does not look for.
    [[object retain] autorelease];
    [object release];
    Block_release(block);
    @autoreleasepool {
        [[NSObject new] autorelease];
    }
    CHECK_EQ(arcrt_count_live_objects(Nil), before + 1);
}

int main(int argc, char **argv) {
    PLAY_IF_NAMED(deep);
    PLAY_IF_NAMED(crowded);
    PLAY_IF_NAMED(breaks_a_habit);
    PLAY_IF_NAMED(frames_vary_in_size);
    PLAY_IF_NAMED(takes_a_signal);
    PLAY_IF_NAMED(light);

    const char *text = reports_of("deep", 1);
    CHECK_IN_ORDER(text, "This use", "use_dead stacks.m:100", "recurse", "deep stacks.m:200", "main", "Last released");
    CHECK(occurrences(text, "recurse") < 20);

    text = reports_of("crowded", 1);
    CHECK_IN_ORDER(text, "use_dead stacks.m:100", "crowded");
    CHECK_LACKS(text, "limit");
    text = run_self("crowded", "ARCRT_CHECK=all", "ARCRT_CHECK_STACK_FRAMES=20", NULL).err;
    CHECK_IN_ORDER(text, "limit of 20 stack frames", "ARCRT_CHECK_STACK_FRAMES", "This use", "use_dead stacks.m:100");
    CHECK_EQ(occurrences(text, "limit of"), 1);
    CHECK_LACKS(text, "crowded");

    text = reports_of("breaks_a_habit", 1);
    CHECK_IN_ORDER(text, "Last released", "breaks_a_habit stacks.m:400", "Allocated");
    CHECK_LACKS(text, "stacks.m:300");

    for (int bytes = 50032; bytes <= 50112; bytes += 16) {
        char variable[20];
        snprintf(variable, sizeof variable, "ROOM=%d", bytes);
        text = run_self("frames_vary_in_size", "ARCRT_CHECK=zombies", variable, NULL).err;
        CHECK_CONTAINS(text, "guilty stacks.m");
        CHECK_LACKS(text, "innocent");
    }

    CHECK_FINDS(takes_a_signal, "This use", "use_dead", "handle", "takes_a_signal stacks.m:500", "main", "Last released");

    strict_reports_of("ARCRT_CHECK=heap", "light", 0);
}
