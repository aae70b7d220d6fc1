// Correct programs with unusual habits run under the checks as they do without, and get no finding.
// checks: own
// skip: qemu (it has threads, signals and forks of its own, and no ptrace)
#include "beside_a_walk.h"
#include "parts/memory.h"
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <threads.h>
#include <ucontext.h>

static sem_t is_ready;

static void start(void *(*routine)(void *)) {
    pthread_t thread;
    CHECK_EQ(pthread_create(&thread, NULL, routine, NULL), 0);
}

static void sees_nothing_of_ours(void) {
    struct stat tasks;
    CHECK(stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink == 3);
    for (int number = 1; number < 32; number++) {
        struct sigaction action;
        CHECK_EQ(sigaction(number, NULL, &action), 0);
        CHECK_MSG((action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) && !(action.sa_flags & SA_SIGINFO), "signal %d", number);
    }
    stack_t stack;
    CHECK(sigaltstack(NULL, &stack) == 0 && stack.ss_flags == SS_DISABLE);
}

static void *wait_for_events(void *unused) {
    int events = epoll_create1(0);
    sem_post(&is_ready);
    epoll_wait(events, &(struct epoll_event){0}, 1, -1);
    _exit(1);
    return unused;
}

// Streams are flushed after the search, which gives a call that was cut short the time to return.
static ssize_t linger(__attribute__((unused)) void *cookie, __attribute__((unused)) const char *bytes, size_t size) {
    usleep(200000);
    return size;
}

static void waits_in_epoll(void) {
    start(wait_for_events);
    sem_wait(&is_ready);
    usleep(50000);
    fputc('x', fopencookie(NULL, "w", (cookie_io_functions_t){.write = linger}));
}

static void fork_often(void) {
    for (int i = 0; i < 100; i++) {
        pid_t child = fork();
        if (!child) alarm(20), objc_release(arcrt_new(box_class())), _exit(0);
        int status;
        CHECK(waitpid(child, &status, 0) == child && status == 0);
    }
}

static id shared;

// The child never gets the dynamic linker's lock on its list, and is searched all the same.
static void end_with_child(pid_t child) {
    if (!child) alarm(20), shared = arcrt_new(box_class()), exit(0);
    int status;
    _exit(wait(&status) < 0 || status != 0);
}

static void forks_beside_the_linker(void) {
    start_walk();
    end_with_child(fork());
}

static int fork_now(__attribute__((unused)) struct dl_phdr_info *image, __attribute__((unused)) size_t size, void *child) {
    *(pid_t *)child = fork();
    return 1;
}

// The lock knows its owner by a thread id, which the child does not have.
static void forks_inside_the_linker(void) {
    pid_t child;
    dl_iterate_phdr(fork_now, &child);
    end_with_child(child);
}

static pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;
static void lock_library(void) { pthread_mutex_lock(&library_lock); }
static void unlock_library(void) { pthread_mutex_unlock(&library_lock); }

// Before any constructor, as a library's would be that does not need the runtime.
static void register_handlers(void) { pthread_atfork(lock_library, unlock_library, unlock_library); }
__attribute__((used, section(".preinit_array"))) static void (*early)(void) = register_handlers;

static void *allocate_under_the_lock(void *unused) {
    for (;;) lock_library(), free(malloc(9)), unlock_library(), sched_yield();
    return unused;
}

static void forks_beside_a_library(void) {
    start(allocate_under_the_lock);
    fork_often();
}

static FILE *lines;

static void *flush_everything(void *unused) {
    for (;;) fflush(NULL), sched_yield();
    return unused;
}

static void *read_lines(void *unused) {
    for (;; sched_yield()) {
        char *line = NULL;
        if (getline(&line, &(size_t){0}, lines) < 0) rewind(lines);
        free(line);
    }
    return unused;
}

// The C library's fork waits for the list of streams, whose holder waits for a thread that allocates.
static void forks_beside_streams(void) {
    lines = fopen("/proc/self/status", "r");
    start(flush_everything), start(read_lines);
    fork_often();
    _exit(0);
}

static void allocate_and_end(void) { free(malloc(9)), objc_release(arcrt_new(box_class())), _exit(0); }

// Its first frame has no caller, and nothing above it can be read.
static void switches_stacks_by_hand(void) {
    char *stack = mmap(NULL, 2 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK_EQ(mprotect(stack + (1 << 20), 1 << 20, PROT_NONE), 0);
#ifdef __x86_64__
    __asm__ volatile("mov %0, %%rsp; call *%1" : : "r"(stack + (1 << 20)), "r"(allocate_and_end));
#else
    __asm__ volatile("mov sp, %0; blr %1" : : "r"(stack + (1 << 20)), "r"(allocate_and_end));
#endif
}

static void realign_and_end(void) { call_realigned(9, allocate_and_end); }

static void starts_a_stack_with_junk(void) {
    uintptr_t *top = (uintptr_t *)mmap(NULL, 1 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + 100000;
    top[-1] = 0xdeadbeef;
#ifdef __x86_64__
    __asm__ volatile("mov %0, %%rsp; jmp *%1" : : "r"(top - 1), "r"(realign_and_end) : "memory");
#else
    __asm__ volatile("mov x16, %1; mov sp, %0; ldr x30, [sp, -8]; br x16" : : "r"(top), "r"(realign_and_end) : "memory", "x16");
#endif
}

static id *volatile vaults[5];

OWN_FRAME static void fill(id *vault) { *vault = arcrt_new(box_class()); }

static void keeps_objects_out_of_sight(void) {
    for (int i = 0; i < 4; i++) fill(vaults[i] = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    CHECK_EQ(mprotect(vaults[0], 1, PROT_NONE), 0);
    CHECK_EQ(madvise(vaults[1], 1, MADV_DONTFORK), 0);
    CHECK_EQ(madvise(vaults[2], 1, MADV_WIPEONFORK), 0);
    vaults[3] = mremap(vaults[3], 1, 1 << 24, MREMAP_MAYMOVE);
    fill(vaults[4] = sbrk(64));
}

static ucontext_t scheduler, task;

static void serve(void) {
    volatile id requests[20];
    for (int i = 0; i < 20; i++) requests[i] = arcrt_new(box_class());
    swapcontext(&task, &scheduler);
    CHECK(requests[0]);
}

static void suspends_a_coroutine(void) {
    getcontext(&task);
    task.uc_stack = (stack_t){.ss_sp = mmap(NULL, 1 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), .ss_size = 1 << 20};
    makecontext(&task, serve, 0);
    swapcontext(&scheduler, &task);
}

static void *make_one(__attribute__((unused)) void *unused) { return arcrt_new(box_class()); }

static int hold(void *object) {
    sem_post(&is_ready);
    for (;;) pause(), hidden(object);
    return 0;
}

static void leaves_objects_with_threads(void) {
    for (int i = 0; i < 3; i++) {
        thrd_t holder;
        start(make_one);
        CHECK_EQ(thrd_create(&holder, hold, arcrt_new(box_class())), thrd_success);
        sem_wait(&is_ready);
    }
    usleep(50000);
}

static void *grow_a_list(void *unused) {
    static id newest;
    sem_post(&is_ready);
    for (;; usleep(20)) {
        id *link = (id *)arcrt_new(box_class());
        link[1] = newest, newest = (id)link;
    }
    return unused;
}

static void forks_busy_workers(void) {
    for (int i = 0, status; i < 5; i++) {
        if (!fork()) start(grow_a_list), sem_wait(&is_ready), usleep(20000), exit(0);
        CHECK(wait(&status) > 0 && status == 0);
    }
}

static void reuses_descriptor_2(void) {
    close(STDERR_FILENO);
    if (open(test_path("data"), O_CREAT | O_TRUNC | O_WRONLY, 0600) != STDERR_FILENO) _exit(1);
    id box = arcrt_new(box_class());
    objc_release(box), objc_release(box);
}

static void redirects_descriptor_2(void) {
    CHECK(freopen(test_path("data"), "w", stderr));
    id box = arcrt_new(box_class());
    objc_release(box), objc_release(box);
}

static off_t size_of_data(const char *scenario) {
    struct stat data;
    CHECK_EXITED(run_self(scenario, "ARCRT_CHECK=all", NULL), FOUND);
    CHECK_EQ(stat(test_path("data"), &data), 0);
    return data.st_size;
}

#define SCENARIOS(X)                                                                              \
    X(sees_nothing_of_ours) X(waits_in_epoll) X(forks_beside_the_linker) X(forks_busy_workers)    \
    X(keeps_objects_out_of_sight) X(suspends_a_coroutine) X(leaves_objects_with_threads)          \
    X(switches_stacks_by_hand) X(starts_a_stack_with_junk) X(forks_inside_the_linker)
// jemalloc's fork handler takes its locks first, so with it these can hang without arcrt too.
#define GLIBC_SCENARIOS(X) X(forks_beside_a_library) X(forks_beside_streams)
#define CHECK_ON_GLIBC(scenario) check_silent(#scenario, NULL);

int main(int argc, char **argv) {
    sem_init(&is_ready, 0, 0);
    objc_release(arcrt_new(box_class()));
    if (argc > 1) alarm(30);
    SCENARIOS(PLAY_IF_NAMED)
    GLIBC_SCENARIOS(PLAY_IF_NAMED)
    PLAY_IF_NAMED(reuses_descriptor_2);
    PLAY_IF_NAMED(redirects_descriptor_2);
    SCENARIOS(CHECK_HARMLESS)
    GLIBC_SCENARIOS(CHECK_ON_GLIBC)
    CHECK_EQ(size_of_data("reuses_descriptor_2"), 0);
    CHECK(size_of_data("redirects_descriptor_2") > 0);
}
