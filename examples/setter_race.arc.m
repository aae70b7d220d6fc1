// Threads set one property with no lock. Whether that crashes depends on the length of the string.
// uses: base
// skip: asan tsan valgrind checked (they stop the race that this shows)
// stdout: nonatomic, short string (tagged):  survived
// stdout: nonatomic, long string (heap):     crashed
// stdout: atomic, long string (heap):        survived
#include <arcrt/Base.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 8, SETS = 10000, ATTEMPTS = 500 };

@interface Model : NSObject
@property(nonatomic, strong) NSString *nameStr;
@property(atomic, strong) NSString *atomicNameStr;
@end

@implementation Model
- (void)setShort:(int)i {
    self.nameStr = [NSString stringWithFormat:@"fun%d", i];
}
- (void)setLong:(int)i {
    self.nameStr = [NSString stringWithFormat:@"a name too long to tag %d", i];
}
- (void)setLongAtomically:(int)i {
    self.atomicNameStr = [NSString stringWithFormat:@"a name too long to tag %d", i];
}
@end

static void (^set_name)(int);

static void *set_many_times(void *unused) {
    for (int i = 0; i < SETS; i++) {
        @autoreleasepool {
            set_name(i);
        }
    }
    return unused;
}

static void give_way(int signal) {
    (void)signal;
    sched_yield();
}

// Switches threads at arbitrary instructions, and often, so that one core is enough for the race.
static void interrupt_often(void) {
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = give_way, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
}

// Races in a child process, and returns the signal that ended it, or 0.
static int race(void) {
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        close(STDERR_FILENO);
        setrlimit(RLIMIT_CPU, &(struct rlimit){60, 60}); // A corrupted heap can also loop for ever.
        interrupt_often();
        pthread_t threads[THREADS];
        for (int i = 0; i < THREADS; i++) {
            if (pthread_create(&threads[i], NULL, set_many_times, NULL) != 0) _exit(1);
        }
        sigset_t all;
        sigfillset(&all);
        pthread_sigmask(SIG_BLOCK, &all, NULL); // The interruptions are for the setters.
        for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
        _exit(0);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0 || (WIFEXITED(status) && WEXITSTATUS(status))) {
        fputs("cannot start a process or its threads\n", stderr);
        _exit(1);
    }
    return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

static bool crashes(const char *title, int attempts, void (^setter)(int)) {
    set_name = setter;
    for (int attempt = 1; attempt <= attempts; attempt++) {
        int signal = race();
        if (signal == 0) continue;
        printf("%-34s crashed in run %d: %s\n", title, attempt, strsignal(signal));
        return true;
    }
    printf("%-34s survived %d runs\n", title, attempts);
    return false;
}

int main(void) {
    Model *model = [Model new];
    printf("In each run, %d threads set one property %d times each.\n", THREADS, SETS);
    bool tagged = crashes("nonatomic, short string (tagged):", 5, ^(int i) {
        [model setShort:i];
    });
    bool heap = crashes("nonatomic, long string (heap):", ATTEMPTS, ^(int i) {
        [model setLong:i];
    });
    bool atomic = crashes("atomic, long string (heap):", 5, ^(int i) {
        [model setLongAtomically:i];
    });
    return !tagged && heap && !atomic ? 0 : 1;
}
