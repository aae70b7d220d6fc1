// A plug-in that shares blocks with its host.
// uses: nothing
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

void sdallocx(void *block, size_t size, int flags) __attribute__((weak));

void *plugin_malloc(size_t size) { return malloc(size); }
void *plugin_realloc(void *block, size_t size) { return realloc(block, size); }
void plugin_free(void *block) { free(block); }
void plugin_free_sized(void *block, size_t size) { sdallocx ? sdallocx(block, size, 0) : free(block); }

static void *keep_on_the_stack(void *barrier) {
    void *volatile block = malloc(90);
    pthread_barrier_wait(barrier);
    while (block) pause();
    return NULL;
}

// Only a mapping and a thread of its own point to its blocks.
void plugin_keep(void) {
    static void **volatile table;
    table = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int i = 0; i < 100; i++) table[i] = malloc(50);
    static pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_t thread;
    pthread_create(&thread, NULL, keep_on_the_stack, &barrier);
    pthread_barrier_wait(&barrier);
}
