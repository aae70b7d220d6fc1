// A dead object's memory goes back to malloc at once, so a thread that falls idle holds none.
#include "heap.h"
#include "probe.h"
#include "racing.h"

enum { OBJECTS = 3000 };

static void make_and_free(void) {
    static id objects[OBJECTS];
    objc_release(new_probe());
    long before = heap_in_use();
    for (int i = 0; i < OBJECTS; i++) objects[i] = new_probe();
    for (int i = 0; i < OBJECTS; i++) objc_release(objects[i]);
    CHECK_HEAP_GROWTH(before, 8);
}

int main(void) { on_another_thread(make_and_free); }
