// A process that arcrt cannot run stops with one line, which names the files at fault.
// program: parts/gnustep_1.m parts/clang_host.m parts/gcc_host.m
// plugin: parts/clang_guest.m parts/gcc_guest.m
// skip: static qemu (it runs other programs)
// skip: checked (it gives the checks no object, which fails a strict run)
// skip: tsan (it changes the status of a process that ends inside dlopen)
#include "test.h"

static const char *refusal(const char *program, const char *plugin) {
    const char *argv[] = {test_path(program), plugin, NULL};
    Outcome outcome = run_program(argv, NULL);
    CHECK_EXITED(outcome, 1);
    CHECK_STR_EQ(strchr(outcome.err, '\n'), "\n");
    CHECK_STR_EQ(outcome.out, "");
    return outcome.err;
}

int main(void) {
    CHECK_CONTAINS(refusal("gnustep_1", NULL), "objc[", "gnustep_1 was built for the gnustep-1.x",
                   "-fobjc-runtime=gnustep-2.0");
    CHECK_CONTAINS(refusal("clang_host", "libgcc_guest.so"), "libgcc_guest.so was built for GCC's",
                   "clang_host for clang's");
    CHECK_CONTAINS(refusal("gcc_host", "libclang_guest.so"), "gcc_host was built for GCC's",
                   "libclang_guest.so for clang's");
    CHECK_EXITED(run_program((const char *[]){test_path("gcc_host"), "libgcc_guest.so", NULL}, NULL), 0);
}
