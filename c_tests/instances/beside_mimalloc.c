// With mimalloc preloaded, objects are its blocks, and the memory manager works as usual.
// skip: qemu asan tsan valgrind (each has an allocator of its own, or lacks the host's mimalloc)
// skip: checked (it starts itself with another preload)
#include "exercise.h"
#include "racing.h"
#include <dlfcn.h>

static void work(void) {
    for (int i = 0; i < 1000; i++) exercise_the_runtime();
}

int main(int count, char **arguments UNUSED) {
    if (count == 1) {
        CHECK_EXITED(run_self("preloaded", "LD_PRELOAD=libmimalloc.so", NULL), 0);
        return 0;
    }
    bool (*is_its_block)(const void *) = dlsym(RTLD_DEFAULT, "mi_is_in_heap_region");
    CHECK_MSG(is_its_block, "mimalloc is not installed: run `make setup`");
    id object = new_probe();
    CHECK(is_its_block(object));
    objc_release(object);

    work();
    pthread_t other = start_thread_with_stack(work, 1 << 20);
    work();
    join(other);
    CHECK_ALIVE(0);
}
