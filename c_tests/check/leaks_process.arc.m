// When the search runs: in a child, and when a test or a debugger asks.
// uses: foundation
// checks: own
// skip: qemu (it has its own ideas of forks)
#include "parts/leaks.h"
#include "parts/screen.h"
#include <arcrt.h>
#include <dlfcn.h>
#include <sys/resource.h>

OWN_FRAME static void lose(void) {
    (void)(__bridge_retained void *)[Screen new];
    NO_TAIL_CALL;
}

static void in_child(void (*body)(void), int status) {
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        @autoreleasepool { body(); }
        exit(0);
    }
    int ending;
    CHECK_EQ(waitpid(child, &ending, 0), child);
    CHECK_EQ(WEXITSTATUS(ending), status);
}

static void add_to_inherited(void) { [top.next addObject:[Screen new]]; }
static void close_inherited(void) {
    Screen *screen = [Screen new];
    screen.next = top, top.previous = top.next = screen, top = nil;
}

static void children(void) {
    lose();
    top = [Screen new];
    top.next = [NSMutableArray new];
    for (int i = 0; i < 20000; i++) add_to_inherited();
    in_child(add_to_inherited, 0);
    in_child(cycle, FOUND);
    in_child(close_inherited, FOUND);
    in_child(lose, 0);
}

static void unable_to_fork(void) {
    top = [Screen new];
    // The limit does not bind the superuser.
    CHECK(getuid() != 0 || setuid(65534) == 0);
    CHECK_EQ(setrlimit(RLIMIT_NPROC, &(struct rlimit){0, 0}), 0);
}

static void expectations(void) {
    @autoreleasepool {
        arcrt_expect_dealloc([Screen new]);
        arcrt_expect_dealloc(nil);
    }
    CHECK_EQ(arcrt_check_deallocs(), 0);
    @autoreleasepool {
        Screen *screen = [Screen new];
        top = [Screen new];
        top.next = @[ screen ];
        GUILTY(arcrt_expect_dealloc(screen));
    }
    CHECK_EQ(arcrt_check_deallocs(), 1);
    CHECK_EQ(arcrt_check_deallocs(), 0);
}

static void expected_by_exit(void) {
    Screen *screen = [Screen new];
    screen.next = screen;
    arcrt_expect_dealloc(screen);
}

static void described(void) {
    top = [Screen new];
    @autoreleasepool {
        GUILTY(top.next = [Screen new]);
        top.previous = top.next;
    }
    arcrt_describe(top.next);
}

static void described_in_a_list(void) {
    @autoreleasepool {
        Screen *screen = [Screen new];
        top = [Screen new];
        top.next = @[ screen, screen, screen ];
        arcrt_describe(screen);
    }
}

int main(int argc, char **argv) {
    @autoreleasepool {
        PLAY_IF_NAMED(children);
        PLAY_IF_NAMED(unable_to_fork);
        PLAY_IF_NAMED(expectations);
        PLAY_IF_NAMED(expected_by_exit);
        PLAY_IF_NAMED(described);
        PLAY_IF_NAMED(described_in_a_list);
        PLAY_IF_NAMED(cycle);
    }
    CHECK_EQ(arcrt_check_deallocs(), -1);
    CHECK_ERROR(expectations, "Screen that was expected to die is alive: top -> Screen._next -> NSArray -> Screen");
    CHECK_CONTAINS(leaks_of("expected_by_exit", 2, 0), "is alive: (a cycle) Screen._next -> Screen");
    Outcome description = run_self("described", "ARCRT_CHECK=all", NULL);
    CHECK_EXITED(description, 0);
    CHECK_IN_ORDER(description.err, "held by: top -> Screen._next -> Screen", "Screen._next (0x", "owns it, set at", "Screen._previous (0x",
                   "does not own it", "allocated:", description.out, "outstanding retains:");
    CHECK_IN_ORDER(run_self("described_in_a_list", "ARCRT_CHECK=all", NULL).err, "NSArray (0x", " (3 times)\n");

    Outcome family = run_self("children", "ARCRT_CHECK=all", NULL);
    CHECK_EXITED(family, 0);
    CHECK_IN_ORDER(check_leaks("children", family, 2, 2), path, "Screen._next -> Screen._next -> Screen", "at lose ", "at lose ");

    Outcome stuck = run_self("unable_to_fork", "ARCRT_CHECK=all", NULL);
    CHECK_EXITED(stuck, FOUND);
    CHECK_CONTAINS(stuck.err, "the search for leaks could not run: cannot fork");

    if (dlopen("libmimalloc.so", RTLD_LAZY)) {
        Outcome preloaded = run_self("cycle", "ARCRT_CHECK=all", "LD_PRELOAD=libmimalloc.so", NULL);
        CHECK_CONTAINS(check_leaks("cycle", preloaded, 1, 0), path);
    }
}
