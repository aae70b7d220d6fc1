// A setuid or setgid program ignores the runtime's variables. The kernel treats any exec with
// unequal real and effective groups that way, so this needs no such file, but it does need root.
// skip: qemu valgrind asan tsan (they do not pass that state on, or cannot work in it)
// skip: checked (it gives the checks no object, which fails a strict run)
#include "isa_fields.h"
#include "scenarios.h"
#include <sys/auxv.h>

static void show_effects(void) {
    id object = new_probe();
    objc_sync_enter(nil);
    printf("%s, %s", getauxval(AT_SECURE) ? "privileged" : "plain",
           is_packed(object) ? "packed" : "raw");
    objc_release(object);
}

static Outcome run_with_variables(void) {
    return run_self("show_effects", "OBJC_HELP=YES", "OBJC_DISABLE_NONPOINTER_ISA=YES",
                    "OBJC_DEBUG_NIL_SYNC=YES", "ARCRT_CHECK=nonsense", NULL);
}

int main(int count UNUSED, char **arguments) {
    PLAY_SCENARIO(arguments, show_effects);
    CHECK_CONTAINS(run_with_variables().err, "objc[");
    if (setegid(getgid() + 1) != 0) return puts("not run: changing the group needs root"), 0;
    Outcome outcome = run_with_variables();
    CHECK_EXITED(outcome, 0);
    CHECK_STR_EQ(outcome.out, "privileged, packed");
    CHECK_STR_EQ(outcome.err, "");
}
