// `arcrt-heap take`: the process must not notice, and every failure leaves one line and no file.
// checks: own
// skip: qemu (it starts programs of the host)
#include "parts/snapshots.h"

#include <arcrt.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/prctl.h>

static Class widget;
id kept[3];

static void make_widgets(void) {
    widget = arcrt_class_create("Widget", 32, NULL);
    for (int i = 0; i < 3; i++) kept[i] = arcrt_new(widget);
}

static void announce_and_await(int input) {
    printf("%d\n", getpid());
    fflush(stdout);
    // Unlike `read`, `poll` is cut short by any handler.
    CHECK_EQ(poll(&(struct pollfd){input, POLLIN, 0}, 1, -1), 1);
}

static void announce_and_idle(void) { announce_and_await(STDIN_FILENO); }

static void complain(int signal) { _exit(100 + signal); }

static void idles_with_its_own_handlers(void) {
    for (int number = 1; number <= SIGRTMAX; number++) signal(number, complain);
    make_widgets();
    closefrom(3);
    announce_and_idle();
    for (int number = 1; number <= SIGRTMAX; number++) {
        void (*handler)(int) = signal(number, SIG_DFL);
        CHECK(handler == complain || handler == SIG_ERR);
    }
    CHECK(waitpid(-1, NULL, WNOHANG) == -1 && errno == ECHILD);
    CHECK_EQ(open("/dev/null", O_RDONLY), 3);
}

// A snapshot's file, or its socket, is then descriptor 0.
static void idles_without_standard_input(void) {
    make_widgets();
    int input = dup(STDIN_FILENO);
    close(STDIN_FILENO);
    CHECK(arcrt_write_snapshot("/dev/null"));
    announce_and_await(input);
}

// As a process does that has given up root, or holds secrets.
static void idles_closed_to_debuggers(void) {
    make_widgets();
    if (geteuid() == 0) CHECK(!setuid(65534));
    CHECK(!prctl(PR_SET_DUMPABLE, 0));
    announce_and_idle();
}

static atomic_bool is_done;

static void *churn(void *unused) {
    while (!is_done) {
        id object = arcrt_new(widget), weak;
        objc_initWeak(&weak, object);
        free(realloc(malloc(5000), 9000));
        objc_release(object);
        objc_destroyWeak(&weak);
    }
    return unused;
}

static void works_with_signals_blocked(void) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    make_widgets();
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) CHECK(!pthread_create(&threads[i], NULL, churn, NULL));
    announce_and_idle();
    is_done = true;
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
    CHECK(sigtimedwait(&all, NULL, &(struct timespec){0, 0}) == -1);
}

enum { JOB_SIZE = 1000 };
static volatile int *_Atomic job;

static void *keep_a_job_on_the_stack(void *unused) {
    volatile int numbers[JOB_SIZE];
    for (int i = 0; i < JOB_SIZE; i++) numbers[i] = i;
    job = numbers;
    pause();
    return unused;
}

// The C library hands a child's first new thread the stack of one that did not come along.
static void idles_in_a_child(void) {
    make_widgets();
    pthread_t thread;
    CHECK(!pthread_create(&thread, NULL, keep_a_job_on_the_stack, NULL));
    while (!job) usleep(1000);
    int status = 0;
    if (fork() == 0) announce_and_idle();
    else wait(&status);
    CHECK_EQ(status, 0);
    for (int i = 0; i < JOB_SIZE; i++) CHECK_EQ(job[i], i);
}

static void *idle_on_a_thread(void *main_thread) {
    pthread_join(*(pthread_t *)main_thread, NULL);
    announce_and_idle();
    return NULL;
}

static void check_signals_at_exit(void) {
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    if (sigismember(&blocked, SIGTERM) || !sigismember(&blocked, SIGUSR1)) _exit(1);
}

// The process must end with the last of the program's own threads.
static void outlives_its_main_thread(void) {
    static pthread_t main_thread, other;
    make_widgets();
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGUSR1);
    pthread_sigmask(SIG_SETMASK, &blocked, NULL);
    atexit(check_signals_at_exit);
    main_thread = pthread_self();
    CHECK(!pthread_create(&other, NULL, idle_on_a_thread, &main_thread));
    pthread_exit(NULL);
}

// Runs `script` beside a scenario, whose number is $PID. The scenario must then end well.
static Outcome beside(const char *launcher, const char *scenario, const char *script) {
    char *whole;
    CHECK(asprintf(&whole,
                   "rm -f ./* && mkfifo in out && { %s \"$TEST_PROGRAM\" %s <in >out & } && exec 3>in 4<out && "
                   "read PID <&4 && LAUNCHER=$! && rm in out && (%s); status=$?; exec 3>&-; wait $! || exit 99; exit $status",
                   launcher, scenario, script) > 0);
    return shell(whole);
}

static const char CHECKED[] = "ARCRT_CHECK=heap", IDLE[] = "idles_with_its_own_handlers";

static void check_taken(const char *launcher, const char *scenario, const char *takes) {
    Outcome outcome = beside(launcher, scenario, takes);
    CHECK_EXITED(outcome, 0);
    CHECK_STR_EQ(outcome.err, "");
    CHECK_CONTAINS(heap("why file Widget"), "kept -> Widget (3)");
}

static void check_refused(const char *launcher, const char *script, const char *reason) {
    Outcome outcome = beside(launcher, IDLE, script);
    CHECK_EXITED(outcome, 1);
    CHECK_CONTAINS(outcome.err, reason);
    CHECK_STR_EQ(strchr(outcome.err, '\n'), "\n");
    CHECK_LACKS(shell("ls -A").out, "heapsnapshot");
}

// The tool is run through a descriptor, since that user may have no way to its folder.
static const char AS_NOBODY[] =
    "setpriv --reuid 65534 /proc/self/fd/5 take $PID /dev/null 5<\"$(command -v arcrt-heap)\"";

static void refuses_what_a_debugger_is_refused(void) {
    Outcome outcome =
        beside(CHECKED, "idles_closed_to_debuggers", geteuid() ? "arcrt-heap take $PID file" : AS_NOBODY);
    CHECK_EXITED(outcome, 1);
    CHECK_CONTAINS(outcome.err, "only root may read");
}

int main(__attribute__((unused)) int count, char **arguments) {
    PLAY_SCENARIO(arguments, idles_with_its_own_handlers);
    PLAY_SCENARIO(arguments, idles_without_standard_input);
    PLAY_SCENARIO(arguments, idles_closed_to_debuggers);
    PLAY_SCENARIO(arguments, works_with_signals_blocked);
    PLAY_SCENARIO(arguments, idles_in_a_child);
    PLAY_SCENARIO(arguments, outlives_its_main_thread);
    enter_scratch_folder();

    const char *take = "arcrt-heap take $PID file";
    check_taken(CHECKED, IDLE, "arcrt-heap take $PID other & arcrt-heap take $PID file && wait $!");
    CHECK_STR_EQ(shell("stat -c %a file").out, "600\n");
    check_refused("arcrt-check -q --", "arcrt-heap take $LAUNCHER other", "--listen");
    check_taken("arcrt-check -q --listen --", IDLE, "arcrt-heap take $LAUNCHER file");
    check_taken(CHECKED, "works_with_signals_blocked", "for i in 1 2 3; do arcrt-heap take $PID file || exit; done");
    check_taken(CHECKED, "idles_without_standard_input", take);
    check_taken(CHECKED, "idles_in_a_child", take);
    check_taken(CHECKED, "outlives_its_main_thread", take);

    check_refused("", take, "start it with");
    check_refused("ARCRT_CHECK=heap ARCRT_CHECK_LISTEN=NO", take, "start it with");
    check_refused(CHECKED, "arcrt-heap take $PID /dev/full", "No space left");
    check_refused(CHECKED, "echo earlier >file; ulimit -f 1; arcrt-heap take $PID file", "File too large");
    CHECK_STR_EQ(shell("cat file").out, "earlier\n");
    if (geteuid() == 0) check_refused(CHECKED, AS_NOBODY, "only that user and root");
    refuses_what_a_debugger_is_refused();
}
