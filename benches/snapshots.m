// What a snapshot of a million objects costs, or of OBJECTS: the program's pause, the time until the
// file is there, and each question's time and memory. CHECKS names the checks (heap).
#include "support/measure.h"
#include "support/root.h"

#include <fcntl.h>
#include <math.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

static char tool[4096], before[4096], after[4096], pid[16];
static Pair *forest;

// Each leaf also owns the one made before it, so the graph is neither a tree nor shallow.
static Pair *new_tree(long count) {
    static Pair *last_leaf;
    if (count == 0) return nil;
    Pair *node = [Pair new];
    if (count == 1) {
        node.second = last_leaf;
        return last_leaf = node;
    }
    node.first = new_tree(count / 2);
    node.second = new_tree((count - 1) / 2);
    return node;
}

static pid_t start(char *arguments[]) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child;
    require(!posix_spawn(&child, tool, &actions, NULL, arguments, environ), "arcrt-heap starts");
    return child;
}

// Returns the longest time that the program then needed to make and free one object.
static double take(char *file) {
    pid_t child = start((char *[]){tool, "take", pid, file, NULL});
    double longest = 0;
    int status;
    while (true) {
        double begun = nanoseconds_now();
        [[Pair new] dealloc];
        usleep(1000);
        bool is_done = waitpid(child, &status, WNOHANG);
        longest = fmax(longest, nanoseconds_now() - begun - 1e6);
        if (is_done) break;
    }
    require(status == 0, "a snapshot is taken");
    return longest;
}

// The peak comes from /proc, since a child's rusage would count this process's memory too.
static void ask(const char *name, char *arguments[]) {
    double begun = nanoseconds_now();
    pid_t child = start(arguments);
    char path[64], line[128];
    snprintf(path, sizeof path, "/proc/%d/status", child);
    long peak = 0;
    int status;
    while (!waitpid(child, &status, WNOHANG)) {
        FILE *file = fopen(path, "r");
        while (file && fgets(line, sizeof line, file)) sscanf(line, "VmHWM: %ld", &peak);
        if (file) fclose(file);
        usleep(5000);
    }
    require(status == 0, "the question is answered");
    print_fact(name, "s", (nanoseconds_now() - begun) / 1e9);
    snprintf(line, sizeof line, "%s, peak memory", name);
    print_fact(line, "MB", peak * 1024 / 1e6);
}

int main(int count, char **arguments) {
    (void)count;
    if (!getenv("ARCRT_CHECK")) {
        setenv("ARCRT_CHECK", getenv("CHECKS") ?: "heap", 1);
        execv("/proc/self/exe", arguments);
    }
    const char *folder = getenv("BENCH");
    require(folder, "BENCH names build/bench");
    snprintf(tool, sizeof tool, "%s/../bin/arcrt-heap", folder);
    snprintf(before, sizeof before, "%s/before.heapsnapshot", folder);
    snprintf(after, sizeof after, "%s/after.heapsnapshot", folder);
    snprintf(pid, sizeof pid, "%d", getpid());

    long objects = atol(getenv("OBJECTS") ?: "1000000");
    forest = [Pair new];
    forest.first = new_tree(objects - objects / 4);
    take(before);
    forest.second = new_tree(objects / 4);
    double begun = nanoseconds_now();
    print_fact("Snapshot, the program's pause", "ms", take(after) / 1e6);
    print_fact("Snapshot, until it is written", "s", (nanoseconds_now() - begun) / 1e9);
    struct stat file;
    require(!stat(after, &file), "the snapshot exists");
    print_fact("Snapshot, file size", "MB", file.st_size / 1e6);

    ask("top", (char *[]){tool, "top", after, NULL});
    ask("why", (char *[]){tool, "why", after, "Pair", NULL});
    ask("diff", (char *[]){tool, "diff", before, after, NULL});
    unlink(before);
    unlink(after);
    fflush(stdout);
    // The search for leaks at exit is not what is measured.
    _exit(0);
}
