// Lost plain memory, and the ways in which C programs rightly keep it.
// uses: base
// checks: own
#include "parts/leaks.h"
#include <dlfcn.h>
#include <objc/NSObject.h>
#include <pthread.h>

// The optimiser must not see that a block goes unused.
static void *used(void *block) {
    __asm__ volatile("" : "+r"(block) : : "memory");
    return block;
}

@interface Inflater : NSObject {
  @public
    char *_window;
}
@end

@implementation Inflater
- (id)init {
    _window = GUILTY(malloc(1000));
    return self;
}
@end

OWN_FRAME static void forgotten_in_dealloc(void) {
    for (int i = 0; i < 20; i++) [[Inflater new] release];
    NO_TAIL_CALL;
}

OWN_FRAME static void by_size(void) {
    used(GUILTY(strdup("short")));
    void **list = NULL;
    for (volatile int i = 0; i < 3; i++) {
        void **link = used(GUILTY(malloc(100)));
        *link = list, list = link;
    }
    used(list);
    used(GUILTY(realloc(used(malloc(1)), 5000)));
}

OWN_FRAME static void under_an_object(void) {
    Inflater *lost = GUILTY([Inflater alloc]);
    lost->_window = malloc(4096);
    used(lost);
}

static pthread_key_t key;

static void *work(void *unused) {
    pthread_setspecific(key, malloc(64));
    return unused;
}

static void no_leak(void) {
    static char *volatile inside, *volatile empty;
    static volatile uintptr_t low_flags, high_flags;
    inside = (char *)malloc(100) + 24, empty = malloc(0);
    low_flags = (uintptr_t)malloc(32) | 3, high_flags = (uintptr_t)malloc(32) | 1ul << 63;
    CHECK(inside && empty && low_flags && high_flags);
    pthread_t thread;
    pthread_key_create(&key, free);
    CHECK_EQ(pthread_create(&thread, NULL, work, NULL), 0);
    pthread_join(thread, NULL);
    CHECK(!setenv("ROUND", "1", true) && dlopen("libm.so.6", RTLD_NOW) && fopen("/dev/null", "r"));
}

// The parent answers for what its child has inherited.
static void in_a_child(void) {
    used(malloc(111));
    TestChild child = test_fork();
    if (child.pid == 0) {
        [[NSObject new] release];
        for (volatile int i = 0; i < 2; i++) used(malloc(200));
        exit(0);
    }
    const char *said = test_wait(child).err;
    CHECK_CONTAINS(said, "400 bytes in 2 blocks.");
    CHECK_LACKS(said, "111 bytes");
    _exit(0);
}

int main(int argc, char **argv) {
    [NSObject class];
    PLAY_IF_NAMED(forgotten_in_dealloc);
    PLAY_IF_NAMED(by_size);
    PLAY_IF_NAMED(under_an_object);
    PLAY_IF_NAMED(no_leak);
    PLAY_IF_NAMED(in_a_child);
    CHECK_SILENT(no_leak);
    CHECK_SILENT(in_a_child);
    CHECK_WARNING(forgotten_in_dealloc, "-[Inflater dealloc] did not free _window, at -[Inflater init]",
                  "20000 bytes in 20 blocks.", "Free it in dealloc.");
    CHECK_IN_ORDER(leaks_of("by_size", 0, 3), "5000 bytes in 1 block.", "100 bytes in 1 block.", "2 plain memory (200 bytes)",
                   "6 bytes in 1 block.");
    CHECK_WARNING(under_an_object, "Inflater was never released", "1 plain memory (4096 bytes)");
}
