// When memory runs out, an allocation gives nil or goes to the bad-alloc handler, and one of the
// runtime's own tables stops the process with a clear message.
// skip: asan tsan valgrind qemu (they cannot run under a limit on address space, or ignore it)
// skip: checked (the checks need memory of their own)
#include "pool_page.h"
#include <arcrt.h>
#include <sys/resource.h>

enum { MANY = 100000 };

static id object, variables[MANY];
static void *hoard;

static void use_up_memory(void) {
    struct rlimit limit;
    CHECK_EQ(getrlimit(RLIMIT_AS, &limit), 0);
    limit.rlim_cur = 0;
    CHECK_EQ(setrlimit(RLIMIT_AS, &limit), 0);
    for (size_t size = 2048; size >= sizeof(void *); size -= sizeof(void *)) {
        for (void **block; (block = malloc(size)); hoard = block) *block = hoard;
    }
}

// The limit also stops the stack from growing.
__attribute__((noinline)) static void reserve_stack(void) {
    volatile char room[256 << 10];
    for (size_t i = 0; i < sizeof room; i += 1024) room[i] = 0;
}

static id offer_substitute(Class cls) { return mark('h'), (id)cls; }

static void allocations_fail_cleanly(void) {
    Class c_class = arcrt_class_create("Plain", sizeof(Probe), NULL);
    objc_release(arcrt_new(c_class));
    id batch[2], doomed = new_named('d');
    objc_initWeak(variables, doomed);
    use_up_memory();

    CHECK(!class_createInstance(probe_class(), 0));
    CHECK_EQ(class_createInstances(probe_class(), 0, batch, 2), 0);
    CHECK(!object_copy(object, 0));
    _objc_setBadAllocHandler(offer_substitute);
    CHECK_PTR_EQ(_objc_rootAlloc(probe_class()), probe_class());
    CHECK_TRAIL("h");

    // What exists is intact, and freeing it makes room.
    objc_release(doomed);
    CHECK_TRAIL("d");
    CHECK(!variables[0]);
    CHECK(is_alive(new_probe()));
}

static void alloc_with_no_handler(void) {
    use_up_memory();
    _objc_rootAlloc(probe_class());
}

static void (*grow)(long);

static void add_weak_reference(long i) { objc_initWeak(&variables[i], object); }
static void add_association(long i) { hand_to(object, &variables[i], objc_retain(object)); }
static void add_pool_entry(long i UNUSED) { objc_retainAutorelease(object); }
static void add_pool(long i UNUSED) { objc_autoreleasePoolPush(); }
static void add_lock(long i) { objc_sync_enter((id)&variables[i]); }

static void add_selector(long i) {
    char name[32];
    snprintf(name, sizeof name, "selector%ld", i);
    CHECK(sel_registerName(name));
}

static void grow_a_table(void) {
    use_up_memory();
    for (long i = 0; i < MANY; i++) grow(i);
}

int main(void) {
    reserve_stack();
    object = new_probe();
    // This fills the method cache and makes the thread's state, while there is memory for them.
    objc_release(new_probe());
    CHECK_EXITED(run_in_child(allocations_fail_cleanly), 0);
    CHECK_FATAL(alloc_with_no_handler, "allocate", "Probe");

    void (*const tables[])(long) = {add_weak_reference, add_association, add_pool_entry, add_pool,
                                    add_lock, add_selector};
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++) {
        grow = tables[i];
        CHECK_FATAL(grow_a_table, "out of memory");
    }
}
