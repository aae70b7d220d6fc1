// The arcrt-check program: what it passes on, whom it follows, and the files that it writes.
// uses: nothing
// program: parts/faulty.c
// skip: static raw-isa (it links no runtime)
// skip: checked qemu asan tsan valgrind (it starts programs of the host)
#include "parts/shell.h"

static void passes_on_streams_and_status(void) {
    Outcome outcome = shell("echo in | \"$CHECKER\" -q -- sh -c 'cat; echo \"$1\" >&2; exit 7' sh --json");
    CHECK_EXITED(outcome, 7);
    CHECK_STR_EQ(outcome.out, "in\n");
    CHECK_STR_EQ(outcome.err, "--json\n");
    CHECK_KILLED(shell("exec \"$CHECKER\" sh -c 'kill -SEGV $$'"), SIGSEGV);
    CHECK_EXITED(shell("\"$CHECKER\" sh -c '! test -e /proc/$$/fd/0' <&-"), 0);
    CHECK_STR_EQ(output_of("trap '' PIPE INT; \"$CHECKER\" grep '^Sig[BI]' /proc/self/status"),
                 output_of("trap '' PIPE INT; grep '^Sig[BI]' /proc/self/status"));
}

static void passes_on_signals(void) {
    CHECK_STR_EQ(output_of("mkfifo ready; \"$CHECKER\" sh -c 'trap \"exit 9\" TERM; echo > ready; "
                           "while :; do sleep 0.05; done' & read line < ready; kill $!; wait $!; echo $?"),
                 "9\n");
}

static void gathers_every_process(void) {
    Outcome outcome = shell("\"$CHECKER\" --json all.json --graph cycles.dot -- sh -c 'cd /; "
                            "for i in 1 2 3 4; do \"$FAULTY\" zombie cycle & done; wait; "
                            "\"$FAULTY\" zombie && \"$FAULTY\" zombie zombie zombie crash; true'");
    CHECK_EXITED(outcome, FOUND);
    CHECK_CONTAINS(outcome.err, "arcrt-check: 3 findings in 6 processes (crashes: 1, leaks: 1, zombies: 1)\n");
    const char *json = output_of("cat all.json");
    CHECK_CONTAINS(json, "\"version\": 1", "\"exit_code\": 0", "\"lost\": 0", "\"count\": 3",
                   "\"class\": \"Odd \\\"name\\\" \\\\N &lt;\"", "\"function\": \"main\"");
    CHECK_EQ(occurrences(json, "\"check\": \"zombies\""), 6);
    const char *graph = output_of("cat cycles.dot");
    CHECK_EQ(occurrences(graph, "subgraph"), 1);
    CHECK_CONTAINS(graph, "Odd \\\"name\\\" \\\\N &amp;lt;", "n0_0 -> n0_0 [label=\"association\\nmain faulty.c:");

    CHECK_IN_ORDER(output_of("\"$CHECKER\" --json - echo ran"), "ran\n{", "\"findings\": []");
    CHECK_KILLED(shell("exec \"$CHECKER\" --json crash.json \"$FAULTY\" zombie crash"), SIGABRT);
    CHECK_CONTAINS(output_of("cat crash.json"), "\"signal\": 6", "\"kind\": \"retain\"");
    CHECK_CONTAINS(output_of("\"$CHECKER\" --json none.json \"$FAULTY\" fine && cat none.json"), "\"findings\": []");
}

static void applies_options(void) {
    CHECK_EXITED(shell("\"$CHECKER\" --checks pools,zombies \"$FAULTY\" cycle"), 0);
    CHECK_EXITED(shell("\"$CHECKER\" --exit-code 5 \"$FAULTY\" cycle"), 5);
    CHECK_KILLED(shell("exec \"$CHECKER\" --halt \"$FAULTY\" cycle"), SIGABRT);
    CHECK_CONTAINS(shell("\"$CHECKER\" --census \"$FAULTY\" cycle").err, "alive at exit: 1\n");

    Outcome outcome = shell("printf '# known\\r\\nzombies: faulty.c\\r\\nraces:*\\r\\n' > known; "
                            "\"$CHECKER\" --suppressions known sh -c 'cd /; \"$FAULTY\" zombie cycle'");
    CHECK_CONTAINS(outcome.err, "1 finding (leaks: 1)");
    CHECK_LACKS(outcome.err, "zombies");
    outcome = shell("echo 'all:Odd *' > known; \"$CHECKER\" -q --suppressions known \"$FAULTY\" zombie cycle");
    CHECK_EXITED(outcome, 0);
    CHECK_STR_EQ(outcome.err, "");
}

static void refuses(const char *script, int status, const char *message) {
    Outcome outcome = shell(script);
    CHECK_EXITED(outcome, status);
    CHECK_CONTAINS(outcome.err, message);
    CHECK_STR_EQ(outcome.out, "");
}

static void names_each_mistake(void) {
    refuses("\"$CHECKER\" --checks zombeis echo ran", 2, "zombies, races, leaks, pools");
    refuses("\"$CHECKER\" --quarantine lots echo ran", 2, "is not a size");
    refuses("echo Ledger > bad; \"$CHECKER\" --suppressions bad echo ran", 2, "line 1");
    refuses("\"$CHECKER\" --json no/such.json echo ran", 125, "cannot write no/such.json");
    refuses("cp \"$FAULTY\" mine; \"$CHECKER\" --json ./mine echo ran", 125, "./mine: it is a program");
    refuses("\"$CHECKER\" --json out --graph ./out echo ran", 125, "the same file");
    refuses("echo 'all:x' > known; \"$CHECKER\" --json known --suppressions known echo ran", 125, "the same file");
    CHECK_STR_EQ(output_of("cmp mine \"$FAULTY\" && cat known"), "all:x\n");
    refuses("\"$CHECKER\" ./bad", 126, "cannot run ./bad");
    refuses("\"$CHECKER\" no-such-program", 127, "cannot run no-such-program");
}

static void destroys_no_file_for_nothing(void) {
    const char *runs[] = {"./typo", "sh -c ./typo", "sh -c '\"$FAULTY\" fine; false'", "\"$FAULTY\" zombie crash"};
    for (size_t i = 0; i < sizeof runs / sizeof *runs; i++) {
        setenv("RUN", runs[i], true);
        CHECK_STR_EQ(output_of("echo all:x > known; eval '\"$CHECKER\" --write-suppressions known' \"$RUN\"; cat known"), "all:x\n");
    }
    CHECK_STR_EQ(output_of("\"$CHECKER\" --json known --junit new ./typo; cat known; ! test -e new"), "all:x\n");
    refuses("\"$CHECKER\" --json known --sarif no/such echo ran", 125, "cannot write no/such");
    refuses("\"$CHECKER\" --suppressions known --snapshot ./known echo ran", 125, "the same file");
    refuses("ln -s new link; \"$CHECKER\" --json link --snapshot new echo ran", 125, "the same file");
    refuses("\"$CHECKER\" --json - --sarif - echo ran", 125, "the same file");
    refuses("\"$CHECKER\" --snapshot - echo ran", 125, "an ordinary one");
    CHECK_STR_EQ(output_of("cat known; ! test -e new && ! test -e ./-"), "all:x\n");
    CHECK_STR_EQ(output_of("\"$CHECKER\" --write-suppressions known \"$FAULTY\" fine; cat known"), "");
    CHECK_IN_ORDER(output_of("\"$CHECKER\" --json /dev/stdout echo ran"), "ran\n{");
    CHECK_CONTAINS(errors_of("\"$CHECKER\" --snapshot a%p.%p1 \"$FAULTY\" fine", 0), "arcrt-check: wrote ");
}

static void finds_its_library(void) {
    refuses("mkdir -p 'a prefix/bin' 'a prefix/lib/arcrt/checked'; cp \"$CHECKER\" 'a prefix/bin'; "
            "ln -s 'a prefix/bin/arcrt-check' linked; ./linked true", 125, "cannot find the checked runtime");
    CHECK_CONTAINS(output_of("cp \"$TEST_BUILD/lib/checked/libobjc.so.4.6\" 'a prefix/lib/arcrt/checked'; ./linked cat /proc/self/maps"),
                   "a prefix/lib/arcrt/checked/libobjc.so.4.6");
}

int main(void) {
    const char *scratch = enter_scratch_folder();

    passes_on_streams_and_status();
    passes_on_signals();
    gathers_every_process();
    applies_options();
    names_each_mistake();
    destroys_no_file_for_nothing();
    finds_its_library();

    remove_folder(scratch);
}
