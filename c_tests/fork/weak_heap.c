// A fork leaves alone every weak variable that is not a vanished thread's.
#include "probe.h"
#include "racing.h"
#include <sys/mman.h>

static id object, *on_heap, *shared, *withheld;
static Cue is_ready, may_end;

static id *new_page(int kind) {
    id *page = mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE, kind | MAP_ANONYMOUS, -1, 0);
    CHECK(page != MAP_FAILED);
    return page;
}

static void set_the_variables(void) {
    id local;
    objc_initWeak(&local, object);
    objc_initWeak(on_heap, object);
    objc_initWeak(shared, object);
    objc_initWeak(withheld, object);
    give(&is_ready);
    await(&may_end);
    objc_destroyWeak(&local);
}

// As key-value coding does.
static void read_directly(void) {
    CHECK_PTR_EQ(*on_heap, object);
    CHECK_PTR_EQ(*shared, object);
}

static void free_the_object(void) {
    objc_release(object);
    CHECK(!*on_heap);
}

int main(void) {
    object = new_probe();
    on_heap = malloc(sizeof(id)), shared = new_page(MAP_SHARED), withheld = new_page(MAP_PRIVATE);
    CHECK_EQ(madvise(withheld, getpagesize(), MADV_DONTFORK), 0);
    pthread_t thread = start_thread(set_the_variables);
    await(&is_ready);
    CHECK_EXITED(run_in_child(read_directly), 0);
    read_directly();
    objc_destroyWeak(shared);
    CHECK_EXITED(run_in_child(free_the_object), 0);
    give(&may_end);
    join(thread);
    free_the_object();
    CHECK(!*withheld);
    free(on_heap);
}
