// Real gdb, with and without the extension.
// uses: nothing
// program: parts/debugged.arc.m
// timeout: 180
// skip: static raw-isa (it links no runtime)
// skip: checked qemu asan tsan valgrind (it starts programs of the host)
#include "parts/shell.h"

#define EXTENSION "source -s arcrt-gdb.py\n"

// Each line is an argument of its own, so that an error does not stop the rest.
static const char *gdb(const char *commands, const char *core) {
    setenv("COMMANDS", commands, true);
    setenv("CORE", core, true);
    const char *text = shell("printf %s \"$COMMANDS\" | sed 's/^/--eval-command=/' | xargs -d '\\n' "
                             "gdb -batch -nx -iex \"directory $EXTENSION\" \"$DEBUGGED\" $CORE 2>&1").out;
    CHECK_LACKS(text, "Cannot access memory");
    CHECK_LACKS(text, "Python Exception");
    return text;
}

// gdb 13 can call no function, in any program, on a CPU with AMX registers.
static bool can_call_functions(void) {
    return !strstr(shell("gdb -batch -nx -ex starti -ex 'print (int)_dl_debug_state()' /bin/true 2>&1").out,
                   "Couldn't write extended state status");
}

static void steps_without_the_extension(void) {
    CHECK_CONTAINS(gdb("break exercise\nrun\nstep\n", ""), "[account add:-4];");
}

static void asks_objects_to_describe_themselves(void) {
    const char *extended = gdb(EXTENSION "break exercise\nrun\nnext\npo account\npo limit\n", "");
    if (!can_call_functions()) {
        CHECK_IN_ORDER(extended, "It cannot describe itself", "_balance = -3\n", "<NSTaggedPointerNumber -42>");
        return;
    }
    CHECK_CONTAINS(extended, "\nan account with -3\n-42\n");
    CHECK_CONTAINS(gdb("break exercise\nrun\nstep\npo account\n", ""), "\nan account with -3\n");
}

// With one thread, since gdb 13 now and then loses the exit status of a process that has two.
static void stops_at_a_finding(void) {
    const char *text = gdb("set environment ARCRT_CHECK zombies\nset environment ARCRT_CHECK_LISTEN NO\n"
                           "set breakpoint pending on\nbreak arcrt_on_finding\n"
                           "run\nbacktrace\nup\nprint witness\ndelete\ncontinue\n", "");
    CHECK_IN_ORDER(text, "#0 ", "arcrt_on_finding", "\n#1 ", "misuse (witness=77)", "\n#2 ", "main ()", "$1 = 77",
                   "exited with code 027");
    CHECK_LACKS(text, "\n#3 ");
}

static void steps_into_methods(void) {
    // The first send misses the cache, the second hits it, and the third returns a structure.
    const char *text = gdb(EXTENSION "break exercise\nrun\nstep\nfinish\nstep\nfinish\nstep\nfinish\n"
                           "step\nstep\ninfo skip\nprint account\ngcore core\n", "");
    CHECK_IN_ORDER(text, "amount=-3", "return _balance += amount;", "amount=-4", "return _balance += amount;",
                   "return (Totals)", "[account hash];", "_next = account;", "_next = nil;", "Not skipping",
                   "\n$", " <Account>\n");
    CHECK_LACKS(text, ".rs:");
}

// gdb loads the extension in the middle of `run`, as the runtime is mapped.
static void loads_the_extension_by_itself(void) {
    output_of("library=$(realpath \"$TEST_BUILD/lib/libobjc.so.4.6\") && mkdir -p \"scripts${library%/*}\" && "
              "ln -s \"$EXTENSION/arcrt-gdb.py\" \"scripts$library-gdb.py\"");
    CHECK_CONTAINS(gdb("add-auto-load-scripts-directory scripts\nset auto-load safe-path /\nbreak exercise\nrun\nstep\n", ""),
                   "<Account>", "return _balance += amount;");
}

static void describes_from_a_core_file(void) {
    CHECK_IN_ORDER(gdb(EXTENSION "objc-describe account\nobjc-describe 0x10\npo limit\n", "core"),
                   "<Account>\n  Account : NSObject\n  retain count ", "_balance = -7\n  _rate = 1.5\n",
                   "<NSConstantString \"Zoë of the long name\">", "<NSTinyString \"tiny\">",
                   "<NSTaggedPointerString \"a1\">", " \"more than 8 letters\">", "<NSTaggedPointerNumber -42>",
                   "<NSTaggedPointerNumber 0.25>", "<NSTaggedPointerDate -60.0 s", "_next = 0x", "<Account>\n",
                   "0x10 <not an object>", "<NSTaggedPointerNumber -42>");
}

int main(void) {
    char *extension = realpath(__FILE__, NULL);
    CHECK(extension && asprintf(&extension, "%.*s/../../tools/gdb", (int)(strrchr(extension, '/') - extension), extension) > 0);
    setenv("EXTENSION", extension, true);
    setenv("DEBUGGED", test_path("debugged"), true);
    setenv("LC_ALL", "C.UTF-8", true);
    const char *scratch = enter_scratch_folder();

    steps_without_the_extension();
    asks_objects_to_describe_themselves();
    stops_at_a_finding();
    steps_into_methods();
    loads_the_extension_by_itself();
    describes_from_a_core_file();

    remove_folder(scratch);
}
