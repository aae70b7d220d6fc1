// A signal handler may jump out of a retain or a release under the checks too, and the program cannot see
// what makes that work.
// checks: own
// skip: raw-isa (a raw count is kept under a lock)
// skip: debug (it would take a lock that a jump has left for one that is held)
#include "parts/memory.h"
#include <pthread.h>
#include <setjmp.h>
#include <sys/time.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

static sigjmp_buf landing;
static id shared;
static volatile int jumps;

static void jump_out(int signal) { siglongjmp(landing, signal); }

static void jump_with_the_value(int signal, siginfo_t *info, __attribute__((unused)) void *context) {
    CHECK(info->si_code == SI_TIMER && info->si_value.sival_int == 77);
    jump_out(signal);
}

static void check_blocks_only(int signal) {
    sigset_t mask;
    sigprocmask(SIG_BLOCK, NULL, &mask);
    for (int other = 1; other < 32; other++) CHECK_EQ(sigismember(&mask, other), other == signal);
}

static void *nothing(void *unused) { return unused; }

static void count(void) { objc_release(objc_retain(shared)); }

static void store(void) {
    static id variable;
    objc_retain(shared), objc_storeStrong(&variable, shared), objc_storeStrong(&variable, NULL);
}

static void (*work)(void) = count;

// The checks must still work afterwards, so it ends with a fault.
static void count_amid_jumps(int signal, struct sigaction action) {
    static timer_t timer;
    pthread_t company;
    CHECK(!pthread_create(&company, NULL, nothing, NULL) && !pthread_join(company, NULL));
    shared = arcrt_new(box_class());
    sighold(SIGUSR2);
    CHECK_EQ(timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_signo = signal, .sigev_value.sival_int = 77}, &timer), 0);
    sigsetjmp(landing, true);
    if (++jumps < 500) {
        sigaction(signal, &action, NULL);
        timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 100000 + 37 * jumps}, NULL);
        for (;;) work();
    }
    check_blocks_only(SIGUSR2);
    id box = arcrt_new(box_class());
    objc_release(box), objc_release(box);
}

static void jumps_often(void) { count_amid_jumps(SIGUSR1, (struct sigaction){.sa_handler = jump_out}); }

static void jumps_out_of_stores(void) { work = store, jumps_often(); }

static void *read_the_action(void *unused) {
    for (struct sigaction action; jumps < 500;) sigaction(SIGUSR1, NULL, &action);
    return unused;
}

static void jumps_beside_a_reader(void) {
    sighold(SIGUSR1);
    CHECK_EQ(pthread_create(&(pthread_t){0}, NULL, read_the_action, NULL), 0);
    sigrelse(SIGUSR1);
    jumps_often();
}

static void jumps_once_for_each_call(void) {
    count_amid_jumps(SIGUSR1, (struct sigaction){.sa_handler = jump_out, .sa_flags = SA_RESETHAND | SA_NODEFER});
}

static void jumps_in_real_time(void) {
    count_amid_jumps(SIGRTMIN, (struct sigaction){.sa_sigaction = jump_with_the_value, .sa_flags = SA_SIGINFO});
}

static void count_only(__attribute__((unused)) int signal) { jumps++; }

static void returns_after_all(void) {
    shared = arcrt_new(box_class());
    sighold(SIGUSR2);
    signal(SIGPROF, count_only);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
    while (jumps < 50) objc_release(objc_retain(shared)), check_blocks_only(SIGUSR2);
}

OWN_FRAME static void count_ever_deeper(void) {
    if (hidden(shared)) count(), count_ever_deeper();
    jumps = 0;
}

// The overflow comes in the checks, since their frames are the deepest.
static void recovers_from_an_overflow(void) {
    static char stack[1 << 16];
    shared = arcrt_new(box_class());
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = jump_out, .sa_flags = SA_ONSTACK}, NULL);
    if (!sigsetjmp(landing, true)) count_ever_deeper();
    signal(SIGUSR1, count_only);
    raise(SIGUSR1);
    check_blocks_only(0);
    _exit(jumps != 1);
}

static void count_with_a_mask(int signal) {
    sigset_t mask;
    sigprocmask(SIG_BLOCK, NULL, &mask);
    CHECK(sigismember(&mask, SIGUSR2));
    count_only(signal);
}

static void changes_whole_actions(void) {
    timer_t timer;
    struct sigaction masked = {.sa_handler = count_with_a_mask};
    sigaddset(&masked.sa_mask, SIGUSR2);
    CHECK_EQ(timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_signo = SIGURG}, &timer), 0);
    signal(SIGURG, count_only);
    for (int turn = 0; turn < 3000; turn++) {
        timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 50000 + 7 * turn}, NULL);
        while (jumps == turn) signal(SIGURG, count_only), sigaction(SIGURG, &masked, NULL);
    }
}

static void has_only_one_turn(void) {
    int status;
    if (!fork()) sysv_signal(SIGRTMIN, count_only), sighold(SIGRTMIN), raise(SIGRTMIN), raise(SIGRTMIN), sigrelse(SIGRTMIN), _exit(0);
    CHECK(wait(&status) > 0 && WIFSIGNALED(status) && WTERMSIG(status) == SIGRTMIN);
}

static void sees_its_own_actions(void) {
    int signals[] = {SIGUSR1, SIGSEGV};
    for (int *number = signals; number < signals + 2; number++) {
        struct sigaction action;
        sysv_signal(*number, count_only), raise(*number), sigaction(*number, NULL, &action);
        CHECK(action.sa_handler == SIG_DFL && (action.sa_flags & (SA_SIGINFO | SA_ONSTACK | SA_RESETHAND)) == SA_RESETHAND);
        sigaction(*number, &(struct sigaction){.sa_flags = SA_SIGINFO | SA_RESETHAND}, NULL), sigaction(*number, NULL, &action);
        CHECK(action.sa_flags & SA_SIGINFO);
        CHECK(signal(*number, jump_out) == SIG_DFL && !sigaction(*number, NULL, &action));
        CHECK(action.sa_flags & SA_RESTART && sigismember(&action.sa_mask, *number));
        siginterrupt(*number, true);
        CHECK(ssignal(*number, count_only) == jump_out);
        CHECK_EQ(sigaction(*number, &(struct sigaction){.sa_sigaction = jump_with_the_value, .sa_flags = SA_SIGINFO}, &action), 0);
        CHECK(action.sa_handler == count_only && !(action.sa_flags & (SA_SIGINFO | SA_RESTART)));
        CHECK_EQ(sigaction(*number, NULL, &action), 0);
        CHECK(action.sa_sigaction == jump_with_the_value && action.sa_flags & SA_SIGINFO);
        CHECK(sigset(*number, count_only) == action.sa_handler && sigset(*number, SIG_HOLD) == count_only);
        check_blocks_only(*number);
        CHECK(sigset(*number, SIG_DFL) == SIG_HOLD && signal(*number, SIG_DFL) == SIG_DFL);
        check_blocks_only(0);
    }
    CHECK(signal(SIGKILL, jump_out) == SIG_ERR && errno == EINVAL);
    CHECK(signal(-1, jump_out) == SIG_ERR && sigset(1000, jump_out) == SIG_ERR && signal(SIGUSR1, SIG_ERR) == SIG_ERR);
}

int main(int argc, char **argv) {
    objc_release(arcrt_new(box_class()));
    if (argc > 1) alarm(60);
    PLAY_IF_NAMED(jumps_often);
    PLAY_IF_NAMED(jumps_out_of_stores);
    PLAY_IF_NAMED(jumps_beside_a_reader);
    PLAY_IF_NAMED(jumps_once_for_each_call);
    PLAY_IF_NAMED(jumps_in_real_time);
    PLAY_IF_NAMED(returns_after_all);
    PLAY_IF_NAMED(recovers_from_an_overflow);
    PLAY_IF_NAMED(changes_whole_actions);
    PLAY_IF_NAMED(has_only_one_turn);
    PLAY_IF_NAMED(sees_its_own_actions);
    CHECK_FINDS(jumps_often, "This use", "count_amid_jumps", "Last released");
    CHECK_FINDS(jumps_out_of_stores, "This use", "count_amid_jumps", "Last released");
    CHECK_FINDS(jumps_beside_a_reader, "This use", "count_amid_jumps", "Last released");
    CHECK_FINDS(jumps_once_for_each_call, "This use", "count_amid_jumps", "Last released");
    CHECK_FINDS(jumps_in_real_time, "This use", "count_amid_jumps", "Last released");
    CHECK_SILENT(returns_after_all);
    CHECK_SILENT(recovers_from_an_overflow);
    CHECK_SILENT(changes_whole_actions);
    CHECK_SILENT(has_only_one_turn);
    CHECK_SILENT(sees_its_own_actions);
    // The C library's own calls must agree.
    sees_its_own_actions();
}
