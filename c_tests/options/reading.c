// How the variables are read and listed.
#include "probe.h"
#include "scenarios.h"

static void lock_nil(void) {
    probe_class();
    objc_sync_enter(nil);
}

static void change_after_start(void) {
    probe_class();
    setenv("OBJC_DEBUG_NIL_SYNC", "YES", 1);
    lock_nil();
}

static void spellings(void) {
    CHECK_CONTAINS(reports_of("lock_nil", "OBJC_DEBUG_NIL_SYNC=1"), "objc_sync_nil");
    CHECK_CONTAINS(reports_of("lock_nil", "OBJC_DEBUG_NIL_SYNC= tRue "), "objc_sync_nil");
    CHECK_CONTAINS(fatal_reports_of("lock_nil", "OBJC_DEBUG_NIL_SYNC=halt"), "objc_sync_nil");
    CHECK_STR_EQ(reports_of("lock_nil", "OBJC_DEBUG_NIL_SYNC="), "");

    const char *typo = reports_of("lock_nil", "OBJC_DEBUG_NIL_SYNC=yse");
    CHECK_CONTAINS(typo, "OBJC_DEBUG_NIL_SYNC", "yse", "YES");
    CHECK_LACKS(typo, "objc_sync_nil");
}

static void lists(void) {
    const char *help = reports_of("lock_nil", "OBJC_HELP=");
    CHECK_CONTAINS(help, "OBJC_HELP", "OBJC_PRINT_OPTIONS", "OBJC_DEBUG_MISSING_POOLS",
                   "OBJC_DEBUG_POOL_ALLOCATION", "OBJC_PRINT_POOL_HIGHWATER",
                   "OBJC_DEBUG_WEAK_ERRORS", "OBJC_DEBUG_NIL_SYNC", "OBJC_DEBUG_SYNC_ERRORS",
                   "OBJC_DEBUG_DONT_CRASH", "OBJC_DISABLE_NONPOINTER_ISA",
                   "OBJC_DISABLE_TAGGED_POINTERS", "OBJC_DISABLE_TAG_OBFUSCATION");
    CHECK_EQ(occurrences(help, "OBJC_HELP"), 1);
    CHECK_EQ(occurrences(help, "objc["), occurrences(help, "\n"));

    Outcome set =
        run_self("lock_nil", "OBJC_PRINT_OPTIONS=please", "OBJC_DEBUG_SYNC_ERRORS=y", NULL);
    CHECK_EXITED(set, 0);
    CHECK_CONTAINS(set.err, "OBJC_DEBUG_SYNC_ERRORS");
    CHECK_LACKS(set.err, "OBJC_DEBUG_NIL_SYNC");
}

int main(int count UNUSED, char **arguments) {
    PLAY_SCENARIO(arguments, lock_nil);
    PLAY_SCENARIO(arguments, change_after_start);
    spellings();
    lists();
    CHECK_STR_EQ(reports_of("change_after_start", NULL), "");
}
