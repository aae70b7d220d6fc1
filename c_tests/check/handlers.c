// Correct signal handlers run under the checks as they do without, whatever they interrupt.
// checks: own
// skip: qemu (it has threads, signals and forks of its own, and no ptrace)
#include <malloc.h>

#include "parts/memory.h"
#include <link.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unwind.h>

static id shared;
static volatile int ticks;

static void tick(__attribute__((unused)) int signal) { objc_release(objc_retain(shared)), ticks++; }

static void counts_in_a_handler(void) {
    // A debug build would take the interrupted lock for one of the handler's.
    if (test_mode_is("debug")) return;
    // A count in a side table takes a lock, with the checks or without.
    if (test_mode_is("raw-isa")) return;
    shared = arcrt_new(box_class());
    signal(SIGALRM, tick);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 300}, {0, 300}}, NULL);
    while (ticks < 1000) objc_release(objc_retain(shared)), objc_release(arcrt_new(box_class())), free(malloc(9));
    signal(SIGALRM, SIG_IGN);
}

static void fork_and_tick(__attribute__((unused)) int signal) {
    pid_t child = fork();
    if (!child) _exit(0);
    waitpid(child, NULL, 0);
    if (++ticks < 200) ualarm(500, 0);
}

static void *idle(void *unused) { return pause(), unused; }

static void forks_in_a_handler(void) {
    sigset_t all, usual;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &usual);
    CHECK_EQ(pthread_create(&(pthread_t){0}, NULL, idle, NULL), 0);
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    signal(SIGALRM, fork_and_tick);
    ualarm(500, 0);
    while (ticks < 200) munmap(mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1);
}

static void set_itself_again(int number) { signal(number, set_itself_again); }

static void mask_alarms(int how) {
    sigset_t alarms;
    sigemptyset(&alarms), sigaddset(&alarms, SIGPROF), pthread_sigmask(how, &alarms, NULL);
}

static void *allocate_for_ever(void *unused) {
    for (mask_alarms(SIG_UNBLOCK);;) free(malloc(5000));
    return unused;
}

static void *trim_for_ever(void *unused) {
    for (mask_alarms(SIG_UNBLOCK);;) free(malloc(5000)), malloc_trim(0), mallinfo2();
    return unused;
}

static void *end_with_a_full_cache(void *unused) {
    void *blocks[400];
    for (int i = 0; i < 400; i++) blocks[i] = malloc(16 + i / 7 * 16);
    for (int i = 0; i < 400; i++) free(blocks[i]);
    return mask_alarms(SIG_UNBLOCK), unused;
}

static void *end_threads_for_ever(void *unused) {
    for (pthread_t thread; !pthread_create(&thread, NULL, end_with_a_full_cache, NULL);) pthread_join(thread, NULL);
    return unused;
}

// `fork` waits for the lock of `malloc` that the handler has interrupted.
static void fork_beside(void *(*work)(void *), void (*handler)(int)) {
    timer_t timer;
    if (test_mode_is("debug") || test_mode_is("raw-isa")) return;
    shared = arcrt_new(box_class());
    mask_alarms(SIG_BLOCK), signal(SIGPROF, handler);
    CHECK_EQ(timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_signo = SIGPROF}, &timer), 0);
    timer_settime(timer, 0, &(struct itimerspec){{0, 100000}, {0, 100000}}, NULL);
    CHECK_EQ(pthread_create(&(pthread_t){0}, NULL, work, NULL), 0);
    for (int i = 0; i < 500; i++) fork() ? (void)wait(NULL) : _exit(0);
    _exit(0);
}

static void forks_beside_a_handler(void) { fork_beside(allocate_for_ever, set_itself_again); }
static void forks_beside_a_trim(void) { fork_beside(trim_for_ever, tick); }
static void forks_beside_ending_threads(void) { fork_beside(end_threads_for_ever, tick); }

static void leave(__attribute__((unused)) int signal) { exit(0); }

static void exits_in_a_handler(void) {
    for (int i = 0, status; i < 20; i++) {
        if (!fork())
            for (signal(SIGALRM, leave), ualarm(2000, 0);;) objc_release(arcrt_new(box_class()));
        CHECK(wait(&status) > 0 && status == 0);
    }
}

static void count_and_leave(int signal) { tick(signal), leave(signal); }

static void handles_a_jump_to_nowhere(void) {
    shared = arcrt_new(box_class());
    signal(SIGSEGV, count_and_leave);
    ((void (*)(void))mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))();
    FAIL("the handler did not exit");
}

#ifdef __x86_64__
// Each traps where its unwind table is wrong, as a compiler's may be between two calls.
void misplaces_return_address(void), misplaces_frame(void);
__asm__(".pushsection .text\n"
        "misplaces_return_address: .cfi_startproc; push $0x1001; int3; pop %rax; ret; .cfi_endproc\n"
        "misplaces_frame: .cfi_startproc; push %rbp; .cfi_def_cfa %rbp, 16; mov $0x1000, %ebp; int3; pop %rbp; ret; .cfi_endproc\n"
        ".popsection");

static void has_wrong_unwind_tables(void) {
    shared = arcrt_new(box_class());
    signal(SIGTRAP, tick);
    misplaces_return_address();
    misplaces_frame();
    CHECK_EQ(ticks, 2);
    signal(SIGTRAP, leave);
    misplaces_return_address();
    FAIL("the handler did not exit");
}

// The CPU raises SIGTRAP after each instruction of `work`.
OWN_FRAME static void step_through(void (*work)(void), void (*handler)(int)) {
    if (!shared) shared = arcrt_new(box_class());
    work();
    signal(SIGTRAP, handler);
    __asm__ volatile("pushf; orl $0x100, (%%rsp); popf" ::: "memory");
    work();
    __asm__ volatile("pushf; andl $~0x100, (%%rsp); popf" ::: "memory");
    CHECK(ticks > 20);
}

static void nothing(void) {}
static void realign_once(void) { call_realigned(9, nothing); }
static void realign_twice(void) { call_realigned(99, realign_once); }
static void counts_in_realigned_frames(void) { step_through(realign_twice, tick); }

void __register_frame_info(const void *table, void *storage);

static _Unwind_Reason_Code stop_unwinding(__attribute__((unused)) struct _Unwind_Context *frame, __attribute__((unused)) void *unused) { return _URC_END_OF_STACK; }
static void unwind(void) { _Unwind_Backtrace(stop_unwinding, NULL); }

// Once it has a table of generated code, libgcc takes a lock for each frame.
static void counts_inside_the_unwinder(void) {
    static const uint32_t no_functions[] = {12, 0, 1 | 1 << 16 | 0x78 << 24, 16, 0};
    // `__register_frame` would allocate this, and a newer libgcc then loses it, since the table is empty.
    static void *storage[64];
    __register_frame_info(no_functions, storage);
    step_through(unwind, tick);
}

static int last_tick;

static void leave_at_the_last_tick(int signal) {
    if (++ticks == last_tick) leave(signal);
}

static int stop_walking(__attribute__((unused)) struct dl_phdr_info *image, __attribute__((unused)) size_t size, __attribute__((unused)) void *unused) { return 1; }
static void walk_images(void) { dl_iterate_phdr(stop_walking, NULL); }

// A child for each instruction, until one gets through.
static void exits_inside_the_linker(void) {
    for (int status = 0; !status;) {
        last_tick++;
        if (!fork()) alarm(10), step_through(walk_images, leave_at_the_last_tick), _exit(1);
        CHECK(wait(&status) > 0 && WIFEXITED(status) && WEXITSTATUS(status) <= 1);
    }
}

#define X86_SCENARIOS(X) X(has_wrong_unwind_tables) X(counts_in_realigned_frames) X(counts_inside_the_unwinder) X(exits_inside_the_linker)
#else
#define X86_SCENARIOS(X)
#endif

static void use_much_stack(__attribute__((unused)) int signal) {
    char frame[1 << 20];
    memset(hidden(frame), 1, sizeof frame);
}

static void asks_for_a_signal_stack(void) {
    CHECK_EQ(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = use_much_stack, .sa_flags = SA_ONSTACK}, NULL), 0);
    raise(SIGUSR1);
}

static void handle_on(char *stack, size_t size, void (*handler)(int)) {
    CHECK_EQ(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = size}, NULL), 0);
    CHECK_EQ(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, NULL), 0);
}

// Only the kernel keeps a pointer to it.
static void allocates_a_signal_stack(void) { handle_on(malloc(100000), 100000, tick); }

static void use_some_stack(__attribute__((unused)) int signal) {
    char frame[4096];
    memset(hidden(frame), 0, sizeof frame);
}

static void exits_on_a_busy_signal_stack(void) {
    static char stack[1 << 17];
    handle_on(stack, sizeof stack, leave);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = use_some_stack, .sa_flags = SA_ONSTACK | SA_RESTART}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 300}, {0, 300}}, NULL);
    raise(SIGUSR1);
}

static void raise_and_leave(int number) { signal(number, SIG_DFL), raise(number), leave(number); }

static void exits_with_a_crash_pending(void) {
    static char stack[1 << 17];
    handle_on(stack, sizeof stack, leave);
    sigaction(SIGABRT, &(struct sigaction){.sa_handler = raise_and_leave, .sa_flags = SA_ONSTACK}, NULL);
    abort();
}

// About what the classic SIGSTKSZ of 8 KiB leaves.
static void raise_on_a_small_stack(void (*handler)(int)) {
    char *above_a_guard = (char *)mmap(NULL, 2 << 16, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + (1 << 16);
    CHECK_EQ(mprotect(above_a_guard - (1 << 16), 1 << 16, PROT_NONE), 0);
    shared = arcrt_new(box_class());
    handle_on(above_a_guard, sysconf(_SC_MINSIGSTKSZ) + 5000, handler);
    raise(SIGUSR1);
    CHECK_EQ(ticks, 1);
}

static void counts_on_a_small_stack(void) { raise_on_a_small_stack(tick); }
static void exits_on_a_small_stack(void) { raise_on_a_small_stack(leave); }

OWN_FRAME static void release_twice(void) { objc_release(shared), objc_release(shared), ticks++; }
OWN_FRAME static void realign_in_the_handler(int signal) { call_realigned(signal, release_twice), ticks++; }
OWN_FRAME static void take_a_signal(void) { raise(SIGUSR1), ticks++; }

OWN_FRAME static void errs_between_realigned_frames(void) {
    shared = arcrt_new(box_class());
    signal(SIGUSR1, realign_in_the_handler);
    call_realigned(9, take_a_signal), ticks++;
}

#define SCENARIOS(X)                                                                                     \
    X(counts_in_a_handler) X(forks_in_a_handler) X(exits_in_a_handler) X(handles_a_jump_to_nowhere)      \
    X(asks_for_a_signal_stack) X(allocates_a_signal_stack) X(counts_on_a_small_stack)                    \
    X(exits_on_a_small_stack) X(exits_on_a_busy_signal_stack) X(forks_beside_a_handler) \
    X(exits_with_a_crash_pending) X(forks_beside_a_trim) X(forks_beside_ending_threads) X86_SCENARIOS(X)

int main(int argc, char **argv) {
    objc_release(arcrt_new(box_class()));
    if (argc > 1) alarm(30);
    SCENARIOS(PLAY_IF_NAMED)
    PLAY_IF_NAMED(errs_between_realigned_frames);
    SCENARIOS(CHECK_HARMLESS)
    CHECK_FINDS(errs_between_realigned_frames, "This use", "release_twice", "call_realigned", "realign_in_the_handler",
                "take_a_signal", "call_realigned", "errs_between_realigned_frames", "main", "Last released");
}
