// Starts /bin/echo with no variables, by the call that its argument names.
// uses: nothing
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define WORDS "echo", "1", "2", "3", "4", "5", "6", "7", "8", "9", NULL
#define IS(call) (strcmp(argv[1], #call) == 0)

int main(__attribute__((unused)) int argc, char **argv) {
    char *words[] = {WORDS}, *none[] = {NULL};
    pid_t child;
    // A call that fails must return as it was entered.
    if (execl("/nonexistent", WORDS) != -1) return 1;
    if IS(execle) execle("/bin/echo", WORDS, none);
    if IS(execve) execve("/bin/echo", words, none);
    if IS(execvpe) execvpe("echo", words, none);
    if IS(fexecve) fexecve(open("/bin/echo", O_RDONLY), words, none);
    if IS(execveat) execveat(open("/bin", O_RDONLY), "echo", words, none, 0);
    if IS(posix_spawnp) return posix_spawnp(&child, "echo", NULL, NULL, words, none) || wait(NULL) < 0;
    clearenv();
    if IS(execl) execl("/bin/echo", WORDS);
    if IS(execlp) execlp("echo", WORDS);
    if IS(execv) execv("/bin/echo", words);
    if IS(execvp) execvp("echo", words);
    return 1;
}
