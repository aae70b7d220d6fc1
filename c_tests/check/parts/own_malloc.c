// A program that has a malloc of its own, as one with a sanitizer has.
#include <arcrt.h>
#include <stddef.h>

void *__libc_malloc(size_t size);
void *malloc(size_t size) { return __libc_malloc(size); }

int main(void) { return !arcrt_class_create("Used", 16, NULL); }
