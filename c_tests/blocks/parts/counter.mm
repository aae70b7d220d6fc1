// Blocks in plain C++, which needs no Objective-C runtime.
// cflags: -x c++
#include <Block.h>

typedef int (^Counter)(void);

// Only the copy in the heap cell counts its own end.
struct Total {
    int value = 0, *disposals;
    bool is_copy = false;
    explicit Total(int *disposals) : disposals(disposals) {}
    Total(const Total &other) : value(other.value), disposals(other.disposals), is_copy(true) {}
    ~Total() { *disposals += is_copy; }
};

extern "C" void *make_counter(int *disposals) {
    __block Total total(disposals);
    return (void *)Block_copy(^{ return ++total.value; });
}

extern "C" int call_counter(void *counter) { return ((Counter)counter)(); }
