// The variables that turn a warning on, off or fatal, and OBJC_DEBUG_DONT_CRASH.
#include "probe.h"
#include "scenarios.h"
#include <dlfcn.h>

static void lock_nil(void) { CHECK_EQ(objc_sync_enter(nil), 0); }
static void unlock_unheld(void) { CHECK_EQ(objc_sync_exit((id)probe_class()), -1); }

static void overwrite_weak(void) {
    id object = new_probe(), weak;
    objc_initWeak(&weak, object);
    weak = (id)probe_class();
    objc_release(object);
}

static void check_switch(const char *name, const char *scenario, const char *part,
                         bool by_default) {
    char variable[100];
    snprintf(variable, sizeof variable, "%s=YES", name);
    CHECK_CONTAINS(reports_of(scenario, variable), "objc[", part);
    snprintf(variable, sizeof variable, "%s=NO", name);
    CHECK_STR_EQ(reports_of(scenario, variable), "");
    snprintf(variable, sizeof variable, "%s=FATAL", name);
    CHECK_CONTAINS(fatal_reports_of(scenario, variable), "objc[", part);
    CHECK_EQ(strstr(reports_of(scenario, NULL), part) != NULL, by_default);
}

static void complain(void) { FAIL("an exit handler ran"); }

static void commit_fatal_error(void) {
    atexit(complain);
    _objc_registerTaggedPointerClass(7, probe_class());
}

int main(int count UNUSED, char **arguments) {
    PLAY_SCENARIO(arguments, lock_nil);
    PLAY_SCENARIO(arguments, unlock_unheld);
    PLAY_SCENARIO(arguments, overwrite_weak);
    PLAY_SCENARIO(arguments, commit_fatal_error);

    check_switch("OBJC_DEBUG_NIL_SYNC", "lock_nil", "objc_sync_nil", false);
    check_switch("OBJC_DEBUG_SYNC_ERRORS", "unlock_unheld", "objc_sync_exit", false);
    check_switch("OBJC_DEBUG_WEAK_ERRORS", "overwrite_weak", "objc_weak_error", true);
    CHECK(dlsym(RTLD_DEFAULT, "objc_sync_nil"));

    Outcome outcome = run_self("commit_fatal_error", "OBJC_DEBUG_DONT_CRASH=YES", NULL);
    CHECK_EXITED(outcome, 1);
    CHECK_CONTAINS(outcome.err, "tag 7", "HALTED");
}
