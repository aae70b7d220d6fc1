// A child's dealloc may use its parent through a pointer that owns nothing. Deaths nest wherever they
// fit, and where they do not the parent's memory is still there.
// skip: tsan (it cannot track so many frames)
#include "probe.h"
#include "racing.h"
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

enum { SMALL_STACK = 256 << 10 };

typedef struct Link {
    Probe probe;
    struct Link *parent;
    bool has_let_go;
} Link;

static Class link_class;
static Link *head;
static long late_deaths;
static char *first_frame, *latest_frame;

static void tell_ancestors_and_release(id self) {
    Link *link = (Link *)self;
    latest_frame = __builtin_frame_address(0);
    if (link == head) first_frame = latest_frame;
    if (link->parent) {
        late_deaths += link->parent->has_let_go;
        CHECK_PTR_EQ(SEND(id, link->parent, "itself"), link->parent);
        CHECK_PTR_EQ(SEND(id, head, "itself"), head);
        CHECK(!_objc_rootTryRetain((id)link->parent));
    }
    objc_release((id)link->probe.number);
    link->has_let_go = true;
}

// Returns how many links died after their parent's dealloc had returned.
static long free_a_chain(long length) {
    head = NULL;
    while (length--) {
        Link *link = (Link *)enrol(class_createInstance(link_class, sizeof(Link) - sizeof(Probe)));
        link->probe.last_words = tell_ancestors_and_release;
        link->probe.number = (long)head;
        if (head) head->parent = link;
        head = link;
    }
    late_deaths = 0;
    objc_release((id)head);
    CHECK_ALIVE(0);
    return late_deaths;
}

static long links_in(long bytes) {
    CHECK_EQ(free_a_chain(11), 0);
    return bytes / ((first_frame - latest_frame) / 10);
}

// Longer than the largest stack here, however far a slow mode scales the rest down.
static void far_too_long(void) { CHECK(free_a_chain(scaled(1000000) / 5 + links_in(5 << 20)) > 0); }

static void nearly_too_long(void) {
    pthread_attr_t attributes;
    void *lowest;
    size_t size;
    CHECK_EQ(pthread_getattr_np(pthread_self(), &attributes), 0);
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
    long room = (char *)__builtin_frame_address(0) - (char *)lowest;
    CHECK_EQ(free_a_chain(links_in(room - (24 << 10))), 0);
}

static void short_and_long(void) {
    CHECK_EQ(free_a_chain(links_in(SMALL_STACK / 2)), 0);
    far_too_long();
}

// glibc then cannot say where a thread's stack is.
static void in_a_sandbox(void) {
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_sched_getaffinity, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    CHECK_EQ(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
    CHECK_EQ(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, filter}), 0);
    join(start_thread_with_stack(short_and_long, SMALL_STACK));
}

static void limit_stack(rlim_t bytes) {
    struct rlimit limits;
    CHECK_EQ(getrlimit(RLIMIT_STACK, &limits), 0);
    limits.rlim_cur = bytes;
    CHECK_EQ(setrlimit(RLIMIT_STACK, &limits), 0);
}

static void with_a_limit_raised_later(void) {
    limit_stack(1 << 20);
    far_too_long();
    limit_stack(4 << 20);
    CHECK_EQ(free_a_chain(links_in(3 << 20)), 0);
    far_too_long();
}

int main(void) {
    link_class = overriding("Link", "itself", AS_IMP(return_self));
    // These run the program on a stack of their own making, and need the calls that are refused.
    if (!test_mode_is("qemu") && !test_mode_is("valgrind") && !test_mode_is("asan")) {
        CHECK_EXITED(run_in_child(in_a_sandbox), 0);
        CHECK_EXITED(run_in_child(with_a_limit_raised_later), 0);
        join(start_thread_with_stack(nearly_too_long, SMALL_STACK));
    }
    join(start_thread_with_stack(far_too_long, SMALL_STACK));
}
