// How the checks get into a process, and what is said where they cannot.
// checks: own
// skip: qemu raw-isa (it starts programs of the host)
// program: parts/faulty.c parts/starter.c parts/own_malloc.c parts/static_runtime.c parts/late_opener.c
#include "parts/shell.h"
#include <arcrt.h>
#include <objc/objc-arc.h>

static void shows_itself(void) {
    arcrt_class_create("Used", 16, NULL);
    CHECK_EQ(system("tr '\\0' '|' </proc/$PPID/cmdline; cat /proc/$PPID/comm; grep ^SigIgn /proc/$PPID/status; echo \"$KEPT\""), 0);
    printf("%s\n", arcrt_count_live_objects(Nil) == 0 ? "checked" : "plain");
}

static void becomes_a_daemon(void) {
    arcrt_class_create("Used", 16, NULL);
    CHECK_EQ(daemon(true, true), 0);
    getchar();
}

OWN_FRAME static void lose_some(void) {
    Class lost = arcrt_class_create("Lost", 16, NULL);
    for (int i = 0; i < 20; i++) CHECK(arcrt_new(lost));
}

static void leaks_and_waits(void) {
    lose_some();
    dprintf(STDOUT_FILENO, "ready\n");
    for (;;) pause();
}

static void starts_again_as_it_was(void) {
    CHECK_EQ(symlink(test_variable("TEST_PROGRAM"), "another name"), 0);
    char *plain = strdup(output_of("trap '' PIPE; KEPT='a b' './another name' shows_itself '' 'x y'"));
    const char *checked = output_of("trap '' PIPE; KEPT='a b' ARCRT_CHECK=all './another name' shows_itself '' 'x y'");
    CHECK_CONTAINS(plain, "./another name|shows_itself||x y|another name\n", "a b\nplain");
    *strstr(plain, "plain") = '\0';
    CHECK_IN_ORDER(checked, plain, "checked");
    CHECK_CONTAINS(output_of("ARCRT_CHECK=no './another name' shows_itself"), "plain");
}

static void check_refused(const char *script, const char *reason) {
    const char *line = errors_of(script, 1);
    CHECK_CONTAINS(line, reason);
    CHECK_STR_EQ(strchr(line, '\n'), "\n");
}

static void stops_where_it_cannot_check(void) {
    check_refused("ARCRT_CHECK=all \"$TEST_DIR/static_runtime\"", "Link with libobjc.so");
    check_refused("\"$CHECKER\" -q \"$TEST_DIR/static_runtime\"", "Link with libobjc.so");
    check_refused("ARCRT_CHECK=all \"$TEST_DIR/own_malloc\"", "a malloc of its own");
    check_refused("ARCRT_CHECK=all \"$TEST_DIR/late_opener\" \"$TEST_BUILD/lib/libobjc.so\"", "came by dlopen");
    check_refused("mkdir alone; cp \"$TEST_BUILD/lib/libobjc.so.4.6\" alone; LD_PRELOAD=$PWD/alone/libobjc.so.4.6 ARCRT_CHECK=all \"$FAULTY\" fine",
                  "Install arcrt's checked build");
    CHECK_CONTAINS(errors_of("\"$CHECKER\" \"$TEST_DIR/late_opener\" libobjc.so.4.6", 0), "1 process checked");
}

static void lists_what_is_out_of_reach(void) {
    const char *calls[] = {"execl", "execle", "execlp", "execv", "execve", "execvp", "execvpe", "execveat", "fexecve", "posix_spawnp"};
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        setenv("CALL", calls[i], true);
        Outcome outcome = shell("\"$CHECKER\" \"$TEST_DIR/starter\" $CALL");
        CHECK_MSG(!strcmp(outcome.out, "1 2 3 4 5 6 7 8 9\n") && strstr(outcome.err, "started without ARCRT_CHECK") &&
                      strstr(outcome.err, " 1 out of reach"),
                  "%s gave %s%s", calls[i], outcome.out, outcome.err);
    }
    CHECK_CONTAINS(errors_of("\"$CHECKER\" sh -c '/sbin/ldconfig --version >/dev/null'", 0), "ldconfig: it is linked statically");
    // It waits on a pipe that stays open until arcrt-check has ended.
    const char *json = output_of("mkfifo hold; exec 3<>hold; \"$CHECKER\" --json - \"$TEST_PROGRAM\" becomes_a_daemon <hold >run.json 2>/dev/null 3>&-; cat run.json");
    CHECK_IN_ORDER(json, "\"out_of_reach\"", "becomes_a_daemon", "still running");
}

static const char *terminated(const char *options) {
    setenv("OPTIONS", options, true);
    return errors_of("rm -f ready; mkfifo ready; \"$CHECKER\" $OPTIONS \"$TEST_PROGRAM\" leaks_and_waits >ready & read line <ready; "
                     "sleep 0.2; kill $!; wait $!", 128 + SIGTERM);
}

int main(int argc, char **argv) {
    PLAY_IF_NAMED(shows_itself);
    PLAY_IF_NAMED(becomes_a_daemon);
    PLAY_IF_NAMED(leaks_and_waits);
    const char *folder = enter_scratch_folder();
    starts_again_as_it_was();
    stops_where_it_cannot_check();
    lists_what_is_out_of_reach();
    const char *text = terminated("");
    CHECK_CONTAINS(text, "1 did not reach the checks at exit");
    CHECK_LACKS(text, "leaks");
    text = terminated("--listen");
    CHECK_CONTAINS(text, "class Lost was never released", "1 process checked");
    CHECK_LACKS(text, "did not reach");
    remove_folder(folder);
}
