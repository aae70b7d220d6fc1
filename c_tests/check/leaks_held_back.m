// Leaks through arcrt-check's options and reports, and asking a running program for its leaks.
// uses: base
// library: parts/gnustep-registries.m
// skip: checked qemu asan tsan valgrind (it starts programs of the host)
// skip: static (its library needs the shared runtime)
#include "parts/registries.h"
#include "parts/shell.h"

@interface Guest : NSObject
@end
@implementation Guest
@end

OWN_FRAME static void fill(id *list) {
    list[0] = [Guest new];
    NO_TAIL_CALL;
}

static void perhaps_held(void) {
    static id *volatile list;
    fill(list = calloc(2, sizeof(id)));
}

static void library(void) { NSLoseObject(); }

OWN_FRAME static void lose_guests(void) {
    for (volatile int i = 0; i < 3; i++) [[Guest new] hash];
}

// A stale word on the stack would have one of them held back.
OWN_FRAME static void clear_stack(void) {
    char frames[1 << 16];
    explicit_bzero(frames, sizeof frames);
}

// Asks about itself twice, and loses more in between.
static void asks(void) {
    char command[64];
    sprintf(command, "\"$HEAP\" leaks $ASK %d", getpid());
    for (int i = 0; i < 2; i++) {
        lose_guests();
        clear_stack();
        CHECK_EQ(system(command), 0);
    }
    puts("went on");
}

OWN_FRAME static void loses_memory(void) {
    [[Guest new] release];
    static void *volatile latest;
    for (volatile int i = 0; i < 3; i++) latest = malloc(100);
    CHECK(latest);
    latest = NULL;
    NO_TAIL_CALL;
}

// Together they are longer than the first mailbox that the search is given for its answer.
OWN_FRAME static void has_long_findings(void) {
    static char name[100000];
    memset(name, 'x', sizeof name - 1);
    for (int i = 0; i < 150; i++) {
        name[0] = 'A' + i / 26, name[1] = 'a' + i % 26;
        Class kind = objc_allocateClassPair([Guest class], name, 0);
        objc_registerClassPair(kind);
        [kind new];
    }
    NO_TAIL_CALL;
}

int main(int argc, char **argv) {
    PLAY_IF_NAMED(perhaps_held);
    PLAY_IF_NAMED(library);
    PLAY_IF_NAMED(asks);
    PLAY_IF_NAMED(loses_memory);
    PLAY_IF_NAMED(has_long_findings);
    setenv("SELF", getenv("TEST_PROGRAM"), true);
    setenv("HEAP", build_path("bin/arcrt-heap"), true);
    const char *scratch = enter_scratch_folder();

    const char *said = errors_of("$CHECKER --strict --json report.json -- $SELF library", 0);
    CHECK_STR_EQ(said, "arcrt-check: 1 process checked; 1 possible leak held back (see --show-held-back)\n");
    CHECK_CONTAINS(output_of("cat report.json"), "\"held_back\": 1,", "\"findings\": []");
    CHECK_IN_ORDER(errors_of("$CHECKER --strict --show-held-back --sarif report.sarif -- $SELF library", 0),
                   "leaks (held back): an object of class NSObject", "since a library lost it", "NSLoseObject");
    CHECK_CONTAINS(output_of("cat report.sarif"), "\"level\": \"note\"");
    CHECK_CONTAINS(errors_of("$CHECKER --strict --own gnustep-other --own libgnustep-registries.so -- $SELF library", FOUND),
                   "leaks (warning): an object of class NSObject was never released, and nothing owns it, at NSLoseObject");
    errors_of("$CHECKER --strict --own gnustep-reg -- $SELF library", 0);

    CHECK_IN_ORDER(errors_of("$CHECKER --strict --show-held-back --explain Guest -- $SELF perhaps_held", 0),
                   "instances of Guest that are alive: 1", "held by: (perhaps) ", "may own it: a reference may have been handed",
                   "(no sure holder)", "leaks (held back): an object of class Guest", "a pointer that is in use may own it");

    errors_of("$CHECKER --strict --sarif report.sarif --junit report.xml -- $SELF loses_memory", FOUND);
    CHECK_IN_ORDER(output_of("cat report.sarif"), "\"results\"", "\"level\": \"warning\"", "\"name\": \"loses_memory\"",
                   "300 bytes in 3 blocks.", "\"occurrenceCount\": 3", "\"ruleId\": \"leaks/lost_memory\"");
    CHECK_IN_ORDER(output_of("cat report.xml"), "failures=\"1\"", "classname=\"arcrt-check.leaks\"",
                   "<failure type=\"lost_memory\"", "at loses_memory leaks_held_back.m:", "300 bytes in 3 blocks.");
    CHECK_CONTAINS(output_of("$CHECKER -- $SELF has_long_findings 2>&1 | tail -n 1"), "150 findings (leaks: 150)");

    CHECK_IN_ORDER(output_of("ARCRT_CHECK_LISTEN=YES $CHECKER -- $SELF asks"),
                   "#1 leaks (warning): an object of class Guest was never released", "at lose_guests", "happened 3 times",
                   "arcrt-heap: 1 finding in process", "happened 6 times", "went on");
    CHECK_CONTAINS(output_of("ASK=--json ARCRT_CHECK_LISTEN=YES $CHECKER -- $SELF asks"), "\"kind\": \"lost\"", "\"count\": 6");
    said = output_of("echo leaks:Guest >known; ARCRT_CHECK_LISTEN=YES $CHECKER --suppressions known -- $SELF asks");
    CHECK_CONTAINS(said, "0 findings in process", "; 1 suppressed");
    CHECK_CONTAINS(errors_of("$CHECKER --checks heap -- $SELF asks", 99), "its leaks check is off");
    remove_folder(scratch);
}
