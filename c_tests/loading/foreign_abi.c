// A program or library built for another Objective-C ABI stops with one line that says so.
// program: parts/gcc_abi.m parts/gnustep_1.m
// skip: static qemu (it runs other programs)
// skip: checked (it gives the checks no object, which fails a strict run)
#include "test.h"

static void expect_refusal(const char *name, const char *abi) {
    const char *argv[] = {test_path(name), NULL};
    Outcome outcome = run_program(argv, NULL);
    CHECK_EXITED(outcome, 1);
    CHECK_CONTAINS(outcome.err, "objc[", name, abi, "-fobjc-runtime=gnustep-2.0");
    CHECK_STR_EQ(strchr(outcome.err, '\n'), "\n");
    CHECK_STR_EQ(outcome.out, "");
}

int main(void) {
    expect_refusal("gcc_abi", "GCC's");
    expect_refusal("gnustep_1", "gnustep-1.x");
}
