// Every check of test.h stops a test when it should, even with NDEBUG.
// cflags: -DNDEBUG
// env: GREETING="good day"
// skip: checked (it gives the checks no object, which fails a strict run)
#include "test.h"

static void condition(void) { CHECK(1 == 2); }
static void integers(void) { CHECK_EQ(-1, 2); }
static void pointers(void) { CHECK_PTR_EQ(integers, NULL); }
static void strings(void) { CHECK_STR_EQ("left", "right"); }
static void contains(void) { CHECK_CONTAINS("a b", "a", "c"); }
static void lacks(void) { CHECK_LACKS("a b", "b"); }
static void killed(void) { CHECK_EXITED(run_in_child(abort), 0); }
static void silent_abort(void) { CHECK_FATAL(abort, ""); }

static void skip(void) { SKIP("no reason"); }

static void check_fails(void (*body)(void), const char *message) {
    Outcome outcome = run_in_child(body);
    if (outcome.status != 99 || !strstr(outcome.err, message)) abort();
}

int main(int argc, char **argv) {
    if (argc > 1) return printf("%s, %s", getenv("GREETING"), argv[1]);

    check_fails(condition, "1 == 2");
    check_fails(integers, "is -1, expected 2");
    check_fails(pointers, "expected NULL");
    check_fails(strings, "expected \"right\"");
    check_fails(contains, "no \"c\"");
    check_fails(lacks, "unexpected \"b\"");
    check_fails(killed, "signal 6");
    check_fails(silent_abort, "no \"objc[\"");

    Outcome skipped = run_in_child(skip);
    CHECK_EXITED(skipped, 77);
    CHECK_STR_EQ(skipped.err, "skipped: no reason\n");

    CHECK_STR_EQ(run_self("all", NULL).out, "good day, all");
    CHECK_EXITED(run_self("all", "GREETING=hi", NULL), 7);
    CHECK(test_mode_is("shared") != test_mode_is("static"));
}
