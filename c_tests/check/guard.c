// The guard stops at the very access, and never fails a correct program.
// checks: own
#include "parts/memory.h"
#include <setjmp.h>
#include <sys/mman.h>

static const char GUARD[] = "ARCRT_CHECK_GUARD=YES";

OWN_FRAME static void read_after_free(void) {
    volatile char *block = GUILTY(malloc(100));
    GUILTY(free(block));
    exit(GUILTY(block[3]));
}

OWN_FRAME static void read_by_the_c_library(void) {
    char *text = GUILTY(hidden(strdup("text")));
    GUILTY(free(text));
    exit(GUILTY(strlen(text)));
}

OWN_FRAME static void overrun(void) {
    volatile long *block = GUILTY(hidden(calloc(4, sizeof(long))));
    GUILTY(block[4] = 1);
}

OWN_FRAME static void overrun_by_one(void) {
    volatile char *block = GUILTY(malloc(5));
    block[5] = 0;
    GUILTY(free(block));
    NO_TAIL_CALL;
}

OWN_FRAME static void dead_ivar(void) {
    id box = GUILTY(arcrt_new(box_class()));
    GUILTY(objc_release(box));
    GUILTY(((volatile long *)box)[1] = 2);
}

static sigjmp_buf way_out;
static void leave(int signal) { siglongjmp(way_out, signal); }

// The program's handler gets its own faults, and none of the guard's.
OWN_FRAME static void dead_object_beside_a_handler(void) {
    signal(SIGSEGV, leave);
    volatile char *page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (!sigsetjmp(way_out, true)) FAIL("it read %d", *page);
    CHECK(signal(SIGSEGV, leave) == leave);
    if (sigsetjmp(way_out, true)) FAIL("the guard's fault reached the program");
    id box = GUILTY(arcrt_new(box_class()));
    GUILTY(objc_release(box));
    GUILTY(objc_retain(box));
    NO_TAIL_CALL;
}

enum { MANY = 100000 };
static void *many[MANY];

OWN_FRAME static void past_the_limits(void) {
    for (int i = 0; i < MANY; i++) many[i] = memset(malloc(i % 50), 1, i % 50);
    for (int i = 0; i < 10000; i++) CHECK(mmap(NULL, 1, i % 2 ? PROT_READ : PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
    for (int i = 0; i < MANY; i++) free(malloc(i % 50));
}

OWN_FRAME static void a_new_place_past_the_limits(void) {
    past_the_limits();
    read_after_free();
}

int main(int argc, char **argv) {
    box_class();
    PLAY_IF_NAMED(read_after_free);
    PLAY_IF_NAMED(read_by_the_c_library);
    PLAY_IF_NAMED(overrun);
    PLAY_IF_NAMED(overrun_by_one);
    PLAY_IF_NAMED(dead_ivar);
    PLAY_IF_NAMED(dead_object_beside_a_handler);
    PLAY_IF_NAMED(past_the_limits);
    PLAY_IF_NAMED(a_new_place_past_the_limits);

    const char *freed = "of a block that is already freed";
    CHECK_IN_ORDER(only_report("read_after_free", GUARD, SIGSEGV), freed, "3 bytes into", "This", "Freed", "Allocated");
    CHECK_CONTAINS(only_report("read_by_the_c_library", GUARD, SIGSEGV), freed);
    CHECK_CONTAINS(only_report("overrun", GUARD, SIGSEGV), "0 bytes past the end of a block from malloc (32 bytes)");
    CHECK_CONTAINS(only_report("overrun_by_one", GUARD, 0), "write past the end", "Found at this free");
    CHECK_IN_ORDER(only_report("dead_ivar", GUARD, SIGSEGV), "class Box that is already dead", "Last released", "recent retains");
    CHECK_CONTAINS(only_report("dead_object_beside_a_handler", GUARD, 0), "retain of an object of class Box");
    Outcome outcome = run_self("past_the_limits", "ARCRT_CHECK=all", GUARD, NULL);
    CHECK_EXITED(outcome, 0);
    CHECK_CONTAINS(outcome.err, "blocks had pages of their own");
    CHECK_CONTAINS(only_report("a_new_place_past_the_limits", GUARD, SIGSEGV), freed);
}
