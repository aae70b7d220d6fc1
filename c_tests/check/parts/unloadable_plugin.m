// dlopen maps it, finds that it cannot be bound, and unmaps it again.
// cflags: -x c
extern int defined_nowhere;
int *wanted = &defined_nowhere;
