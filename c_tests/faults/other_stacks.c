// On a stack that is not the thread's own, such as a coroutine's, objects still die promptly and
// in the usual order.
// skip: asan tsan valgrind (they must be told about each switch of stacks)
#include "probe.h"
#include "racing.h"
#include <ucontext.h>

static char low_stack[256 << 10];

static void mark_around_release(id self) {
    mark('(');
    objc_release((id)PROBE(self)->number);
    mark(')');
}

static void release_three(void) {
    id head = nil;
    for (int i = 0; i < 3; i++) head = new_probe_that(mark_around_release, (long)head);
    objc_release(head);
    CHECK_TRAIL("((()))");
}

static void switch_stacks(id self UNUSED) {
    ucontext_t caller, coroutine;
    CHECK_EQ(getcontext(&coroutine), 0);
    coroutine.uc_stack = (stack_t){.ss_sp = low_stack, .ss_size = sizeof low_stack};
    coroutine.uc_link = &caller;
    makecontext(&coroutine, release_three, 0);
    CHECK_EQ(swapcontext(&caller, &coroutine), 0);
}

static void on_both_stacks(void) {
    switch_stacks(nil);
    release_three();
    objc_release(new_probe_that(switch_stacks, 0));

    // That the first death was elsewhere must not hide the end of this stack.
    id head = nil;
    for (int i = 0; i < 200000; i++) {
        id node = new_probe();
        PROBE(node)->held = head;
        head = node;
    }
    objc_release(head);
    CHECK_ALIVE(0);
}

int main(void) {
    on_both_stacks();
    join(start_thread_with_stack(on_both_stacks, 256 << 10));
}
