// A program that has filled its memory with one long list can still free it, though the stack can
// neither grow nor be measured.
// skip: asan tsan valgrind qemu (they cannot run under a limit on address space, or ignore it)
// skip: checked raw-isa (each death then needs memory of its own)
#include "probe.h"
#include "racing.h"
#include <sys/resource.h>

static id head;
static void *hoard;

static void limit(int resource, rlim_t most) {
    struct rlimit limits;
    CHECK_EQ(getrlimit(resource, &limits), 0);
    limits.rlim_cur = most;
    CHECK_EQ(setrlimit(resource, &limits), 0);
}

static void use_up_memory(void) {
    limit(RLIMIT_AS, 0);
    for (size_t size = 2048; size >= sizeof(void *); size -= sizeof(void *)) {
        for (void **block; (block = malloc(size)); hoard = block) *block = hoard;
    }
}

static void release_the_list(void) {
    objc_release(head);
    CHECK_ALIVE(0);
}

static void with_no_memory(void) {
    use_up_memory();
    release_the_list();
}

__attribute__((noinline)) static void die_further_down(void) {
    volatile char frame[16 << 10];
    frame[0] = 1;
    objc_release(new_probe());
    CHECK(frame[0]);
}

static void with_no_memory_after_measuring(void) {
    die_further_down();
    with_no_memory();
}

static void on_a_small_stack(void) { join(start_thread_with_stack(with_no_memory, 256 << 10)); }

// glibc reads the main thread's bounds from a file.
static void with_no_files(void) {
    limit(RLIMIT_NOFILE, 0);
    release_the_list();
}

static void expect_the_rest_to_die_inside(id self) {
    objc_release((id)PROBE(self)->number);
    CHECK_ALIVE(0);
}

static void nested_under_a_generous_limit(void) {
    limit(RLIMIT_AS, 1ul << 32);
    limit(RLIMIT_NOFILE, 0);
    for (int i = 0; i < 10000; i++) head = new_probe_that(expect_the_rest_to_die_inside, (long)head);
    release_the_list();
}

int main(void) {
    // This fills the method cache while there is memory for it.
    objc_release(new_probe());
    CHECK_EXITED(run_in_child(nested_under_a_generous_limit), 0);
    for (int i = 0; i < 1000000; i++) {
        id node = new_probe();
        PROBE(node)->held = head;
        head = node;
    }
    CHECK_EXITED(run_in_child(with_no_memory), 0);
    CHECK_EXITED(run_in_child(with_no_memory_after_measuring), 0);
    CHECK_EXITED(run_in_child(on_a_small_stack), 0);
    CHECK_EXITED(run_in_child(with_no_files), 0);
}
