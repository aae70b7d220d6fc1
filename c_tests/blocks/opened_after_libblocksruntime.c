// A host has blocks from libBlocksRuntime when it opens arcrt. They live and die as before.
// uses: nothing
// with: parts/counter.mm
// ldflags: -Wl,--no-as-needed -l:libBlocksRuntime.so.0
// skip: aarch64 static (it needs the host's library, and the shared runtime)
#include "test.h"
#include <Block.h>
#include <dlfcn.h>

void *make_counter(int *disposals);
int call_counter(void *counter);

static void share_blocks(void) {
    int disposals = 0;
    void *counter = make_counter(&disposals);
    CHECK_EQ(call_counter(counter), 1);

    void *runtime = dlopen(build_path("lib/libobjc.so.4.6"), RTLD_NOW);
    CHECK_MSG(runtime, "%s", dlerror());
    void *(*retain_block)(void *) = dlsym(runtime, "objc_retainBlock");
    void (*release)(void *) = dlsym(runtime, "objc_release");

    CHECK_PTR_EQ(_Block_copy(counter), counter);
    void *adopted = retain_block(counter);
    _Block_release(counter);
    CHECK_EQ(call_counter(counter), 2);
    _Block_release(counter);
    CHECK_EQ(call_counter(adopted), 3);
    CHECK_EQ(disposals, 0);
    release(adopted);
    CHECK_EQ(disposals, 1);

    release(make_counter(&disposals));
    CHECK_EQ(disposals, 2);
}

int main(void) {
    if (!test_mode_is("checked")) return share_blocks(), 0;

    // The preloaded runtime makes the blocks then, and the path opens a second one.
    int disposals = 0;
    _Block_release(make_counter(&disposals));
    CHECK_EQ(disposals, 1);
    CHECK_FATAL(share_blocks, "another copy of the runtime", "with no folder");
}
