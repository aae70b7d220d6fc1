// The setter race in its classic form: 10,000 blocks on a concurrent queue set a property and log it.
// Give it `short` or `long` for one run with such a string. With neither, it tries both and reports.
// uses: base
// peer: libdispatch
// skip: asan tsan valgrind checked (they stop the race that this shows)
// timeout: 180
// stdout: short string (tagged): survived
#include <arcrt/Base.h>
#include <dispatch/dispatch.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

@interface Model : NSObject
@property(nonatomic, strong) NSString *nameStr;
@end

@implementation Model
- (void)raceWithPrefix:(const char *)prefix {
    dispatch_queue_t queue = dispatch_queue_create("names", DISPATCH_QUEUE_CONCURRENT);
    for (int i = 0; i < 10000; i++) {
        dispatch_async(queue, ^{
            self.nameStr = [NSString stringWithFormat:@"%s%d", prefix, i];
            NSLog(@"%@", self.nameStr);
        });
    }
    dispatch_barrier_sync(queue, ^{
    });
    dispatch_release(queue);
}
@end

static const char SHORT[] = "fun", LONG[] = "a name too long to tag ";

// Races in child processes, with the log thrown away, until one dies.
static bool crashes(const char *title, const char *prefix, int attempts) {
    for (int attempt = 1; attempt <= attempts; attempt++) {
        fflush(stdout);
        pid_t child = fork();
        if (child == 0) {
            setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
            alarm(30); // A corrupted heap can also loop for ever.
            if (!freopen("/dev/null", "w", stderr)) _exit(1);
            [[Model new] raceWithPrefix:prefix];
            _exit(0);
        }
        int status;
        if (child < 0 || waitpid(child, &status, 0) < 0 || (WIFEXITED(status) && status != 0)) {
            fputs("cannot run a child process\n", stderr);
            _exit(1);
        }
        if (WIFSIGNALED(status)) {
            printf("%-22s crashed in run %d: %s\n", title, attempt, strsignal(WTERMSIG(status)));
            return true;
        }
    }
    printf("%-22s survived %d runs\n", title, attempts);
    return false;
}

int main(int argc, char **argv) {
    if (argc > 1) {
        bool is_long = strcmp(argv[1], "long") == 0;
        if (!is_long && strcmp(argv[1], "short") != 0) {
            fprintf(stderr, "usage: %s [short|long]\n", argv[0]);
            return 2;
        }
        [[Model new] raceWithPrefix:is_long ? LONG : SHORT];
        return 0;
    }
    if (crashes("short string (tagged):", SHORT, 3)) return 1;
    cpu_set_t cpus;
    if (sched_getaffinity(0, sizeof cpus, &cpus) == 0 && CPU_COUNT(&cpus) == 1) {
        fputs("skipped: with one CPU, libdispatch runs one block at a time\n", stderr);
        return 77;
    }
    return crashes("long string (heap):", LONG, 1000) ? 0 : 1;
}
