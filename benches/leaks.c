// The search for leaks in large heaps: its time, and the memory that the checks take in all.
//
//     make bench-leaks [OBJECTS=10000000] [SHAPES="tree lists"]
//
// benches/shapes.m has the shapes.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

typedef struct {
    // From the start of the exit.
    double seconds, cpu_seconds;
    // The largest resident size of the process, or of the copy that searches it.
    double bytes;
} Cost;

_Noreturn static void fail(const char *shape, const char *why) {
    fprintf(stderr, "%s: %s\n", shape, why);
    exit(1);
}

static Cost run(const char *program, const char *shape, const char *size, const char *checks) {
    FILE *out = tmpfile(), *reports = tmpfile();
    pid_t child = out && reports ? fork() : -1;
    if (child == 0) {
        dup2(fileno(out), STDOUT_FILENO);
        dup2(fileno(reports), STDERR_FILENO);
        if (checks) setenv("ARCRT_CHECK", checks, 1);
        execl(program, program, shape, size, NULL);
        _exit(1);
    }
    struct rusage use;
    int status;
    if (child < 0 || wait4(child, &status, 0, &use) != child) fail(shape, "it did not start");
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);

    double began, cpu_before;
    rewind(out), rewind(reports);
    if (fscanf(out, "%lf %lf", &began, &cpu_before) != 2) fail(shape, "its heap was not built");
    if (!WIFEXITED(status) || (WEXITSTATUS(status) != 0 && WEXITSTATUS(status) != 23)) fail(shape, "it failed");
    for (char line[256]; fgets(line, sizeof line, reports);)
        if (strstr(line, "could not run")) fail(shape, line);
    fclose(out), fclose(reports);
    double cpu = use.ru_utime.tv_sec + use.ru_stime.tv_sec + (use.ru_utime.tv_usec + use.ru_stime.tv_usec) / 1e6;
    return (Cost){now.tv_sec + now.tv_nsec / 1e9 - began, cpu - cpu_before, use.ru_maxrss * 1024.0};
}

int main(int argc, char **argv) {
    long size = argc > 3 ? atol(argv[2]) : 0;
    if (size < 1000) return fprintf(stderr, "usage: %s PROGRAM OBJECTS SHAPE...\n", argv[0]), 2;
    printf("| Shape, of size %ld | Search, s | On the CPU, s | Extra bytes for each |\n|---|--:|--:|--:|\n", size);
    for (int i = 3; i < argc; i++) {
        Cost plain = run(argv[1], argv[i], argv[2], NULL), checked = run(argv[1], argv[i], argv[2], "all");
        printf("| %s | %.2f | %.2f | %.0f |\n", argv[i], checked.seconds, checked.cpu_seconds, (checked.bytes - plain.bytes) / size);
        fflush(stdout);
    }
}
