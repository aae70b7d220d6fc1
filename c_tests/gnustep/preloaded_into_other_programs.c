// A harness's LD_PRELOAD reaches every child. One with no Objective-C in it must not notice.
// uses: nothing
// skip: static qemu asan tsan valgrind checked (it preloads the plain library into the host's tools)
#include "test.h"

static void check_unchanged(const char *script, const char *preload) {
    const char *argv[] = {"/bin/sh", "-c", script, NULL};
    const char *variables[] = {preload,          "OBJC_HELP=1",     "OBJC_PRINT_OPTIONS=1",
                               "ARCRT_CHECK=all", "OBJC_DEBUG_MISSING_POOLS=nonsense", NULL};
    Outcome plain = run_program(argv, NULL), preloaded = run_program(argv, variables);
    CHECK(*plain.out);
    CHECK_ENDED(preloaded, plain.signal, plain.status);
    CHECK_STR_EQ(preloaded.out, plain.out);
    CHECK_STR_EQ(preloaded.err, plain.err);
}

int main(void) {
    char *preload;
    CHECK(asprintf(&preload, "LD_PRELOAD=%s", build_path("lib/libobjc.so.4.6")) > 0);
    const char *is_mapped[] = {"grep", "-q", "libobjc.so.4.6", "/proc/self/maps", NULL};
    CHECK_EXITED(run_program(is_mapped, (const char *[]){preload, NULL}), 0);

    check_unchanged("echo b a | tr ' ' '\\n' | (sort; exit 3)", preload);
    check_unchanged("echo dying; kill -TERM $$", preload);
    check_unchanged("ls /proc/self/fd; grep -E '^(Threads|Sig(Blk|Ign|Cgt))' /proc/self/status", preload);
    free(preload);
}
