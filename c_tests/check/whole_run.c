// What arcrt-check makes of a whole run: its summary, its reports, and processes that are hard to hear.
// uses: nothing
// program: parts/faulty.c parts/shop.m parts/many_cycles.m
// skip: static raw-isa (it links no runtime)
// skip: checked qemu asan tsan valgrind (it starts programs of the host)
#include "parts/shell.h"

static void shows_each_bug_once(void) {
    const char *text = errors_of("\"$CHECKER\" sh -c 'for i in 1 2 3; do \"$FAULTY\" zombie; done; "
                                 "\"$FAULTY\" \"two words\" over-release 2>/dev/null; \"$FAULTY\" fine'", FOUND);
    CHECK_EQ(occurrences(text, "What to do:"), 2);
    CHECK_IN_ORDER(text, "#1 zombies: retain of", "faulty 'two words' over-release\n", "#1 zombies: release of",
                   "5 processes checked\n", "2 findings in 4 processes", "3 times in 3 processes");
}

static void says_what_it_did_not_check(void) {
    CHECK_STR_EQ(errors_of("\"$CHECKER\" --strict \"$FAULTY\" fine", 0), "arcrt-check: 1 process checked\n");
    CHECK_STR_EQ(errors_of("\"$CHECKER\" --quiet \"$FAULTY\" fine", 0), "");
    CHECK_CONTAINS(errors_of("\"$CHECKER\" true", 0), "nothing was checked");
    CHECK_CONTAINS(errors_of("\"$CHECKER\" --quiet --strict true", FOUND), "nothing was checked");
    CHECK_CONTAINS(errors_of("ARCRT_CHECK_STRICT=yes \"$CHECKER\" true", FOUND), "nothing was checked");
    const char *text = errors_of("\"$CHECKER\" sh -c '{ \"$FAULTY\" old-abi; \"$FAULTY\" fine crash; } 2>/dev/null; "
                                 "env -i \"$FAULTY\" fine; LD_PRELOAD= /bin/true'", FOUND);
    CHECK_IN_ORDER(text, "refused:\n", "faulty old-abi: ", "built for the gnustep-1.x", "out of reach:\n",
                   "1 process checked (1 did not reach the checks at exit), 1 refused, 2 out of reach\n");
    CHECK_CONTAINS(text, "faulty: it was started without ARCRT_CHECK", "true: it was started without the runtime");
    CHECK_CONTAINS(errors_of("\"$CHECKER\" \"$FAULTY\" bare-shells", 0), "/bin/sh: it was started without", "2 out of reach");
    CHECK_CONTAINS(errors_of("\"$CHECKER\" env ARCRT_CHECK_LOG=other \"$FAULTY\" fine", 0), "faulty: it was given another log");
    // It waits on a pipe that stays open until arcrt-check has ended.
    CHECK_CONTAINS(output_of("mkfifo hold; \"$CHECKER\" sh -c '{ \"$FAULTY\" fine linger <hold & } | read line' 2>&1 3<>hold"),
                   "faulty fine linger: it was still running");
}

static void lets_a_runner_blame_the_right_test(void) {
    CHECK_STR_EQ(shell("\"$CHECKER\" --fail-each --exit-code 9 sh -c "
                       "'for fault in zombie fine zombie; do \"$FAULTY\" $fault; echo $?; done'").out, "9\n0\n9\n");
}

static void writes_reports(void) {
    errors_of("cd \"$(dirname \"$SOURCE\")\"; \"$CHECKER\" --sarif \"$OLDPWD/out.sarif\" --junit \"$OLDPWD/out.xml\" "
              "\"$FAULTY\" zombie", FOUND);
    CHECK_CONTAINS(output_of("cat out.sarif"), "\"ruleId\": \"zombies/retain\"", "\"uri\": \"parts/faulty.c\"");
    CHECK_CONTAINS(output_of("cat out.xml"), "failures=\"1\"", "Odd &quot;name&quot; \\N &amp;lt;");
    CHECK_CONTAINS(errors_of("\"$CHECKER\" --json /dev/full \"$FAULTY\" zombie", 125), "1 finding", "cannot write");
}

static void helps_with_suppressions(void) {
    errors_of("\"$CHECKER\" --write-suppressions known \"$SHOP\"", FOUND);
    CHECK_STR_EQ(errors_of("\"$CHECKER\" --suppressions known \"$SHOP\"", 0),
                 "arcrt-check: 1 process checked; 3 findings suppressed\n");
    CHECK_CONTAINS(errors_of("printf 'zombies:-total\\nleaks:Ordr\\n' > known; \"$CHECKER\" --suppressions known \"$SHOP\"", FOUND),
                   "matched nothing:\n  known:2: leaks:Ordr; did you mean ", "1 finding suppressed");
    CHECK_CONTAINS(errors_of("printf 'all:x\\n\\351\\n' > known; \"$CHECKER\" --suppressions known true", 2),
                   "known: line 2 is not UTF-8");
    // Only arcrt-check can read the name here.
    CHECK_CONTAINS(errors_of("echo zombies:over_release > known; "
                             "\"$CHECKER\" --checks zombies --suppressions known \"$FAULTY\" no-descriptors over-release", 0),
                   "1 finding suppressed");
    // A rule for one caller does not hide the same line's bug when another calls it.
    CHECK_CONTAINS(errors_of("echo zombies:branch > known; \"$CHECKER\" --suppressions known \"$FAULTY\" branches over-release", FOUND),
                   "1 finding suppressed", "1 finding (zombies: 1)");
}

static void hides_no_finding_behind_known_ones(void) {
    const char *text = errors_of("\"$CHECKER\" --write-suppressions all \"$TEST_DIR/many_cycles\"", FOUND);
    CHECK_CONTAINS(text, "#600 leaks: ", "600 findings");
    CHECK_EQ(occurrences(text, "only first lines"), 1);
    CHECK_CONTAINS(errors_of("grep ^leaks all | head -n 599 > known; \"$CHECKER\" --suppressions known \"$TEST_DIR/many_cycles\"", FOUND),
                   "599 findings suppressed", "1 finding (leaks: 1)");
}

static void names_the_methods_of_a_stripped_program(void) {
    CHECK_CONTAINS(errors_of("strip -o stripped \"$SHOP\"; \"$CHECKER\" ./stripped", FOUND), "-[Order ship] (stripped+0x");
}

// Each sample says what release 0.1.0 still reported with that rule alone.
static void keeps_the_meaning_of_released_rules(void) {
    CHECK_STR_EQ(output_of("grep -v / \"$(dirname \"$SOURCE\")/../../crates/findings/samples/0.1.0/known.supp\" > samples && "
                           "while read -r rule; do echo \"$rule\" > known; "
                           "left=$(ARCRT_CHECK=all ARCRT_CHECK_SUPPRESSIONS=known \"$SHOP\" 2>&1 | "
                           "sed -n 's/.*#[0-9] \\([a-z]*\\):.*/\\1/p' | xargs); "
                           "[ \"${left:-nothing}\" = \"${rule##*leaves }\" ] || echo \"$rule, not $left\"; done < samples"), "");
}

static void hears(const char *circumstances) {
    setenv("CIRCUMSTANCES", circumstances, true);
    const char *text = errors_of("\"$CHECKER\" --checks zombies --json out.json \"$FAULTY\" $CIRCUMSTANCES over-release", FOUND);
    CHECK_CONTAINS(text, "at over_release faulty.c:", "1 finding (zombies: 1)");
    CHECK_CONTAINS(output_of("cat out.json"), "\"function\": \"over_release\"", "\"lost\": 0");
}

static void loses_nothing_in_silence(void) {
    hears("nobody");
    hears("no-descriptors");
    hears("close-all");
    if (shell("exec \"$FAULTY\" chroot").status == 0) hears("chroot");
    CHECK_IN_ORDER(errors_of("ARCRT_CHECK=zombies \"$FAULTY\" no-descriptors zombie descriptors over-release", FOUND),
                   "#1 zombies", "(faulty+0x", "#2 zombies", "at over_release faulty.c:");
    CHECK_CONTAINS(errors_of("\"$CHECKER\" \"$FAULTY\" cycle nobody thread no-processes", FOUND), "1 finding");

    // Those that could go to the log have left room for those that cannot.
    CHECK_CONTAINS(output_of("\"$CHECKER\" --checks zombies \"$FAULTY\" flood no-descriptors splash 2>&1 | tail -n 1"),
                   "152 findings (zombies: 152)");
    CHECK_CONTAINS(output_of("\"$CHECKER\" --checks zombies \"$FAULTY\" no-descriptors flood 2>&1 | tail -n 1"),
                   "150 findings (not fully logged: ");
}

static void hears_a_program_that_another_user_starts(void) {
    // That user must be able to read the runtime.
    if (shell("\"$FAULTY\" nobody exec fine").status != 0) return;
    CHECK_CONTAINS(errors_of("mkdir -m 700 private; TMPDIR=private \"$CHECKER\" \"$FAULTY\" nobody exec zombie", FOUND),
                   "1 finding (zombies: 1)");
}

static void hears_a_thread_while_another_ends_the_process(void) {
    CHECK_CONTAINS(errors_of("\"$CHECKER\" --checks zombies \"$FAULTY\" exit-in-report", FOUND), "2 findings (zombies: 2)");
    CHECK_CONTAINS(errors_of("\"$CHECKER\" --checks zombies \"$FAULTY\" _exit-in-report", FOUND),
                   "was making a report", "2 findings (not fully logged: 1, zombies: 1)");
}

static void never_hangs(void) {
    errors_of("\"$CHECKER\" --checks zombies \"$FAULTY\" forks", 0);
    Outcome loop = shell("\"$CHECKER\" --checks zombies \"$FAULTY\" loop");
    CHECK_EXITED(loop, FOUND);
    CHECK_STR_EQ(loop.out, "buffered");
}

static void keeps_a_plain_log_plain(void) {
    CHECK_STR_EQ(output_of("export ARCRT_CHECK=all ARCRT_CHECK_LOG=log; \"$FAULTY\" fine && ! test -e log && "
                           "! \"$FAULTY\" zombie && grep -o '\"record\":\"[a-z]*\"' log"), "\"record\":\"finding\"\n");
}

static void counts_repeats_from_new_stacks(void) {
    const char *text = errors_of("\"$CHECKER\" \"$FAULTY\" branches", FOUND);
    CHECK_CONTAINS(text, "happened 131072 times", "1 finding (zombies: 1)");
}

static void colours_only_a_terminal(void) {
    const char *command = "script -qec '\"$CHECKER\" \"$FAULTY\" zombie' /dev/null </dev/null";
    setenv("TERM", "xterm", true);
    unsetenv("NO_COLOR");
    CHECK_CONTAINS(shell(command).out, "\033[1;31mzombies:\033[0m");
    CHECK_LACKS(errors_of("\"$CHECKER\" \"$FAULTY\" zombie", FOUND), "\033");
    setenv("NO_COLOR", "1", true);
    CHECK_CONTAINS(shell(command).out, "#1 zombies: retain of");
}

static void reads_separate_debug_files(void) {
    const char *found = "at over_release faulty.c:", *run = "ARCRT_CHECK=all ./stripped over-release";
    output_of("objcopy --only-keep-debug --compress-debug-sections \"$FAULTY\" faulty.debug && "
              "objcopy --strip-all --add-gnu-debuglink=faulty.debug \"$FAULTY\" stripped");
    CHECK_CONTAINS(errors_of(run, FOUND), found);
    output_of("mkdir .debug && mv faulty.debug .debug");
    CHECK_CONTAINS(errors_of(run, FOUND), found);
    // The checksum no longer fits, as if it were from another build.
    output_of("echo >> .debug/faulty.debug");
    CHECK_CONTAINS(errors_of(run, FOUND), "at (stripped+0x");
    output_of("file=installed/.build-id/$(readelf -n stripped | sed -n 's|.*Build ID: \\(..\\)|\\1/|p').debug && "
              "install -D .debug/faulty.debug $file");
    setenv("ARCRT_CHECK_DEBUG_PATH", "missing:installed", true);
    CHECK_CONTAINS(errors_of(run, FOUND), found);
}

int main(void) {
    setenv("SOURCE", realpath(__FILE__, NULL), true);
    setenv("SHOP", test_path("shop"), true);
    const char *scratch = enter_scratch_folder();

    shows_each_bug_once();
    says_what_it_did_not_check();
    lets_a_runner_blame_the_right_test();
    writes_reports();
    helps_with_suppressions();
    keeps_the_meaning_of_released_rules();
    hides_no_finding_behind_known_ones();
    names_the_methods_of_a_stripped_program();
    loses_nothing_in_silence();
    hears_a_program_that_another_user_starts();
    hears_a_thread_while_another_ends_the_process();
    never_hangs();
    keeps_a_plain_log_plain();
    counts_repeats_from_new_stacks();
    colours_only_a_terminal();
    reads_separate_debug_files();

    remove_folder(scratch);
}
