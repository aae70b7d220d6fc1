// C++'s new and delete are seen with any allocator, keep their contracts, and still lead to a program's own.
// checks: own
// variant: -DREPLACED
#include <arcrt.h>
#include <link.h>
#include <new>
#include <pthread.h>
#include "parts/gallery.h"

static int replaced_calls;

#ifdef REPLACED
void *operator new(size_t size) { return replaced_calls++, malloc(size) ?: throw std::bad_alloc(); }
void operator delete(void *block) noexcept { replaced_calls++, free(block); }
static const int calls_expected = 6;
#else
static const int calls_expected = 0;
#endif

static void *volatile block;

static void deleted_twice() {
    block = new int[4];
    delete[] static_cast<int *>(block);
    delete[] static_cast<int *>(block);
}

// None may need the dynamic linker's lock, which a forked child can inherit taken.
static void keep_the_linker_locked() {
    static volatile bool is_locked;
    static auto linger = +[](dl_phdr_info *, size_t, void *) -> int { for (is_locked = true;;) pause(); };
    pthread_t thread;
    pthread_create(&thread, nullptr, [](void *unused) { return dl_iterate_phdr(linger, unused), unused; }, nullptr);
    while (!is_locked) sched_yield();
}

static void every_form() {
    keep_the_linker_locked();
    replaced_calls = 0;
    operator delete(block = operator new(8));
    operator delete[](block = operator new[](8));
    operator delete[](block = operator new[](8, std::nothrow), std::nothrow);
    CHECK_EQ(replaced_calls, calls_expected);
    static volatile size_t huge = SIZE_MAX / 2;
    static int handled;
    CHECK(!(block = operator new(huge, std::nothrow)));
    if (calls_expected) return;
    std::set_new_handler([] { handled++, std::set_new_handler(nullptr); });
    try {
        block = operator new[](huge);
        FAIL("it did not throw");
    } catch (const std::bad_alloc &) {
        CHECK_EQ(handled, 1);
    }
}

int main(int argc, char **argv) {
    arcrt_class_create("Unused", 16, nullptr);
    PLAY_IF_NAMED(deleted_twice);
    PLAY_IF_NAMED(every_form);
    const char *allocators[] = {"LD_PRELOAD=", "LD_PRELOAD=libmimalloc.so", "LD_PRELOAD=libjemalloc.so"};
    for (int i = 0; i < (test_mode_is("qemu") ? 1 : 3); i++) {
        Outcome outcome = run_self("deleted_twice", "ARCRT_CHECK=all", allocators[i], NULL);
        // A program's own operator is its own code, unless a tail call has removed its frame.
        const char *site = strstr(outcome.err, "operator_new.mm:14") ? "at operator delete" : "at deleted_twice";
        CHECK_IN_ORDER(counted_reports(outcome, "deleted_twice", 1), "already freed", site, "deleted_twice() operator_new.mm:25");
        counted_reports(run_self("every_form", "ARCRT_CHECK=all", allocators[i], NULL), "every_form", 0);
    }
}
