// Checks and child processes for tests in C, C++ and Objective-C. See ../README.md.
#pragma once

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

// Exit handlers are skipped, since other threads may still be running.
__attribute__((noreturn, format(printf, 3, 4))) static inline void
test_fail(const char *file, int line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s:%d: ", file, line);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    fflush(stdout);
    _exit(99);
}

// Ends a test that cannot do its work here. The harness counts it as skipped, and not as passed.
#define SKIP(reason) (fprintf(stderr, "skipped: %s\n", reason), fflush(stdout), _exit(77))

#define FAIL(...) test_fail(__FILE__, __LINE__, __VA_ARGS__)
#define CHECK_MSG(condition, ...) ((condition) ? (void)0 : FAIL(__VA_ARGS__))
#define CHECK(...) CHECK_MSG((__VA_ARGS__), "failed: %s", #__VA_ARGS__)

#define CHECK_EQ(found, expected)                                                             \
    do {                                                                                      \
        long long found_ = (long long)(found), expected_ = (long long)(expected);             \
        CHECK_MSG(found_ == expected_, "%s is %lld, expected %lld", #found, found_, expected_); \
    } while (0)

#define CHECK_PTR_EQ(found, expected)                                                       \
    do {                                                                                    \
        uintptr_t found_ = (uintptr_t)(found), expected_ = (uintptr_t)(expected);           \
        CHECK_MSG(found_ == expected_, "%s is %#lx, expected %s (%#lx)", #found, found_,    \
                  #expected, expected_);                                                    \
    } while (0)

#define CHECK_STR_EQ(found, expected)                                                       \
    do {                                                                                    \
        const char *found_ = (found), *expected_ = (expected);                              \
        CHECK_MSG(found_, "%s is NULL, expected \"%s\"", #found, expected_);                \
        CHECK_MSG(strcmp(found_, expected_) == 0, "%s is \"%s\", expected \"%s\"", #found,  \
                  found_, expected_);                                                       \
    } while (0)

#define CHECK_CONTAINS(text, ...)                                                           \
    do {                                                                                    \
        const char *text_ = (text), *parts_[] = {__VA_ARGS__};                              \
        for (size_t i_ = 0; i_ < sizeof parts_ / sizeof *parts_; i_++)                      \
            CHECK_MSG(strstr(text_, parts_[i_]), "no \"%s\" in:\n%s", parts_[i_], text_);   \
    } while (0)

#define CHECK_LACKS(text, part)                                                             \
    do {                                                                                    \
        const char *text_ = (text), *part_ = (part);                                        \
        CHECK_MSG(!strstr(text_, part_), "unexpected \"%s\" in:\n%s", part_, text_);        \
    } while (0)

// How a child ended. The strings are never freed.
typedef struct {
    int signal; // 0 if it exited
    int status; // -1 if it was killed
    const char *out;
    const char *err;
} Outcome;

#define CHECK_ENDED(outcome, expected_signal, expected_status)                                 \
    do {                                                                                       \
        Outcome ended_ = (outcome);                                                            \
        CHECK_MSG(ended_.signal == (expected_signal) && ended_.status == (expected_status),    \
                  "child ended with signal %d and status %d, expected %d and %d; stderr:\n%s", \
                  ended_.signal, ended_.status, expected_signal, expected_status, ended_.err); \
    } while (0)
#define CHECK_EXITED(outcome, expected) CHECK_ENDED(outcome, 0, expected)
#define CHECK_KILLED(outcome, expected) CHECK_ENDED(outcome, expected, -1)

#define CHECK_FATAL(function, ...)                        \
    do {                                                  \
        Outcome fatal_ = run_in_child(function);          \
        CHECK_KILLED(fatal_, SIGABRT);                    \
        CHECK_CONTAINS(fatal_.err, "objc[", __VA_ARGS__); \
    } while (0)

static inline const char *test_variable(const char *name) {
    const char *value = getenv(name);
    CHECK_MSG(value, "%s is not set: run this test with `make quick`", name);
    return value;
}

static inline bool test_mode_is(const char *label) {
    char word[64];
    snprintf(word, sizeof word, ",%s,", label);
    return strstr(test_variable("TEST_MODE"), word);
}

// Keeps a block that is never freed where the search for leaks finds it.
static inline char *test_keep(char *block) {
    static void *list;
    void **link = (void **)malloc(2 * sizeof(void *));
    CHECK(link);
    link[0] = block;
    link[1] = __atomic_exchange_n(&list, (void *)link, __ATOMIC_SEQ_CST);
    return block;
}

static inline const char *test_join(const char *variable, const char *name) {
    char *path;
    CHECK(asprintf(&path, "%s/%s", test_variable(variable), name) > 0);
    return test_keep(path);
}

static inline const char *test_path(const char *name) { return test_join("TEST_DIR", name); }
static inline const char *build_path(const char *name) { return test_join("TEST_BUILD", name); }

static inline const char *test_take_text(FILE *file) {
    CHECK(fseek(file, 0, SEEK_END) == 0);
    size_t size = (size_t)ftell(file);
    char *text = test_keep((char *)calloc(size + 1, 1));
    rewind(file);
    CHECK(text && fread(text, 1, size, file) == size);
    fclose(file);
    // The emulator's own last words are not the child's.
    char *emulator = strstr(text, "qemu: uncaught target signal");
    if (emulator) *emulator = '\0';
    return text;
}

typedef struct {
    pid_t pid; // 0 in the child
    FILE *out, *err;
} TestChild;

static inline TestChild test_fork(void) {
    TestChild child = {0, tmpfile(), tmpfile()};
    CHECK(child.out && child.err);
    fflush(NULL);
    child.pid = fork();
    CHECK(child.pid >= 0);
    if (child.pid == 0) {
        dup2(fileno(child.out), STDOUT_FILENO);
        dup2(fileno(child.err), STDERR_FILENO);
    }
    return child;
}

static inline Outcome test_wait(TestChild child) {
    int how;
    CHECK(TEMP_FAILURE_RETRY(waitpid(child.pid, &how, 0)) == child.pid);
    Outcome outcome = {WIFSIGNALED(how) ? WTERMSIG(how) : 0, WIFEXITED(how) ? WEXITSTATUS(how) : -1,
                       test_take_text(child.out), test_take_text(child.err)};
    return outcome;
}

// If `body` returns, the child exits with status 0 and runs no exit handlers.
static inline Outcome run_in_child(void (*body)(void)) {
    TestChild child = test_fork();
    if (child.pid == 0) {
        body();
        fflush(NULL);
        _exit(0);
    }
    return test_wait(child);
}

// `variables` may be NULL.
static inline Outcome run_program(const char *const argv[], const char *const variables[]) {
    TestChild child = test_fork();
    if (child.pid == 0) {
        for (; variables && *variables; variables++) putenv((char *)*variables);
        execvp(argv[0], (char *const *)argv);
        FAIL("cannot run %s", argv[0]);
    }
    return test_wait(child);
}

// The runtime reads its variables at start-up, so a test of one needs a fresh process.
__attribute__((sentinel)) static inline Outcome run_self(const char *argument, ...) {
    const char *variables[16];
    size_t count = 0;
    va_list arguments;
    va_start(arguments, argument);
    while ((variables[count] = va_arg(arguments, const char *)))
        CHECK(++count < sizeof variables / sizeof *variables);
    va_end(arguments);
    const char *argv[] = {getenv("TEST_EMULATOR"), test_variable("TEST_PROGRAM"), argument, NULL};
    return run_program(argv[0] ? argv : argv + 1, variables);
}
