// The library and the metadata survive a linker that drops all it can. The harness keeps every
// library whole, so this test links by itself.
// uses: nothing
// skip: static raw-isa qemu asan tsan valgrind checked (it builds ordinary programs of its own)
// timeout: 300
#include "test.h"

#include <libgen.h>

static void build_and_run(const char *source, const char *linker, const char *suffix) {
    char *folder = dirname(strdup(__FILE__)), *path, *include, *use_linker, *base, *runtime, *rpath;
    CHECK(asprintf(&path, "%s/parts/%s", folder, source) > 0);
    CHECK(asprintf(&include, "-I%s/../../include", folder) > 0);
    CHECK(asprintf(&use_linker, "-fuse-ld=%s", linker) > 0);
    CHECK(asprintf(&base, "%s.%s", build_path("lib/libarcrt-base"), suffix) > 0);
    CHECK(asprintf(&runtime, "%s.%s", build_path("lib/libobjc"), suffix) > 0);
    CHECK(asprintf(&rpath, "-Wl,-rpath,%s", build_path("lib")) > 0);
    const char *program[] = {test_path("linked"), NULL};
    const char *clang[] = {"clang", "-O2", "-fobjc-runtime=gnustep-2.0", "-fobjc-arc", "-fblocks",
                           "-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections,--as-needed",
                           use_linker, include, rpath, path, base, runtime, "-o", program[0], NULL};
    printf("%s, %s, .%s\n", source, linker, suffix);
    CHECK_EXITED(run_program(clang, NULL), 0);
    CHECK_EXITED(run_program(program, NULL), 0);
}

int main(void) {
    const char *linkers[] = {"bfd", "lld"}, *suffixes[] = {"a", "so"};
    for (int i = 0; i < 4; i++) {
        build_and_run("names_no_class.m", linkers[i / 2], suffixes[i % 2]);
        build_and_run("unused_metadata.m", linkers[i / 2], suffixes[i % 2]);
    }
}
