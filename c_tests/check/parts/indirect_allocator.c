// An allocator whose malloc is chosen by a resolver. It never gives memory back.
// uses: nothing
#include <stddef.h>
#include <string.h>

static _Alignas(4096) char heap[64 << 20];
static size_t used;

static void *take(size_t alignment, size_t size) {
    used = (used + sizeof size + alignment - 1) / alignment * alignment;
    size_t *block = (size_t *)(heap + used);
    block[-1] = size;
    used += size;
    return block;
}

static void *allocate(size_t size) { return take(16, size); }
__attribute__((used)) static void *(*choose(void))(size_t) { return allocate; }
void *malloc(size_t size) __attribute__((ifunc("choose")));

void *calloc(size_t count, size_t size) { return allocate(count * size); }
void free(void *block) { (void)block; }
size_t malloc_usable_size(void *block) { return ((size_t *)block)[-1]; }
int posix_memalign(void **block, size_t alignment, size_t size) { return !(*block = take(alignment, size)); }

void *realloc(void *block, size_t size) {
    size_t old = block ? ((size_t *)block)[-1] : 0;
    return memcpy(allocate(size), block ?: heap, old < size ? old : size);
}
