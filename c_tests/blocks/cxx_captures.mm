// C++ values are constructed and destroyed once, whatever their copy constructors do.
#include "test.h"
#include <Block.h>
#include <atomic>
#include <functional>
#include <initializer_list>
#include <thread>

typedef const void * (^Locator)(void);

static std::atomic<int> live, copies;
static std::function<void()> while_copying;

struct Value {
    Value() { live++; }
    Value(const Value &) {
        if (while_copying) while_copying();
        copies++, live++;
    }
    ~Value() { live--; }
};

static bool copying_throws(Locator block) {
    while_copying = [] { throw 1; };
    bool threw = false;
    try {
        (void)Block_copy(block);
    } catch (int) {
        threw = true;
    }
    while_copying = nullptr;
    return threw;
}

static void a_failed_copy_changes_nothing() {
    Value captured;
    CHECK(copying_throws(^{ return (const void *)&captured; }));

    __block Value shared;
    const void *on_stack = &shared;
    Locator block = ^{ return (const void *)&shared; };
    CHECK(copying_throws(block));
    CHECK_PTR_EQ(&shared, on_stack);
    Locator copy = Block_copy(block);
    CHECK(&shared != on_stack && copy() == &shared);
    Block_release(copy);
}

static void a_constructor_may_copy_a_block_that_uses_its_variable() {
    __block Value shared;
    Locator block = ^{ return (const void *)&shared; }, inner;
    while_copying = [&] { inner = Block_copy(block); };
    Locator outer = Block_copy(block);
    while_copying = nullptr;
    CHECK_PTR_EQ(inner(), outer());
    Block_release(inner);
    Block_release(outer);
}

static void a_constructor_may_do_that_and_then_throw() {
    // It is left with a variable that is gone, so it can only be kept.
    static Locator volatile inner;
    __block Value shared;
    Locator block = ^{ return (const void *)&shared; };
    while_copying = [&] { inner = Block_copy(block), throw 1; };
    try {
        (void)Block_copy(block);
        FAIL("the copy should have thrown");
    } catch (int) {
        CHECK(inner);
    }
    while_copying = nullptr;
}

static void threads_that_copy_at_once_share_one_variable() {
    enum { THREADS = 4 };
    __block Value shared;
    Locator block = ^{ return (const void *)&shared; };
    std::atomic<int> started{0};
    copies = 0;
    while_copying = [&] {
        while (started < THREADS) std::this_thread::yield();
        usleep(2000);
    };
    std::thread threads[THREADS];
    const void *seen[THREADS];
    for (int i = 0; i < THREADS; i++)
        threads[i] = std::thread([&, i] {
            started++;
            for (int round = 0; round < 2000; round++) {
                Locator copy = Block_copy(block);
                CHECK_EQ(copies, 1);
                seen[i] = copy();
                Block_release(copy);
            }
        });
    for (auto &thread : threads) thread.join();
    for (auto address : seen) CHECK_PTR_EQ(address, &shared);
    CHECK_EQ(live, 2);
}

int main() {
    for (auto test : {a_failed_copy_changes_nothing,
                      a_constructor_may_copy_a_block_that_uses_its_variable,
                      a_constructor_may_do_that_and_then_throw,
                      threads_that_copy_at_once_share_one_variable}) {
        test();
        CHECK_EQ(live, 0);
    }
}
