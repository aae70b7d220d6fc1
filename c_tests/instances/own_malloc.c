// A program that puts its own malloc and free in front of glibc's sees each object come and go.
// skip: asan tsan valgrind checked (they replace malloc, or hold on to dead objects)
#include "probe.h"

void *__libc_malloc(size_t);
void __libc_free(void *);

static void *last_allocated, *last_freed;

void *malloc(size_t size) { return last_allocated = __libc_malloc(size); }
void free(void *memory) { __libc_free(last_freed = memory); }

int main(void) {
    Class bare = objc_allocateClassPair(Nil, "Bare", 0);
    objc_registerClassPair(bare);
    for (int i = 0; i < 5; i++) {
        last_allocated = last_freed = NULL;
        id object = class_createInstance(bare, 0);
        CHECK_PTR_EQ(last_allocated, object);
        object_dispose(object);
        CHECK_PTR_EQ(last_freed, object);
    }
}
