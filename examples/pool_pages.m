// Nested pools are one stack of slots, spread over pages of 505. A pool's boundary takes a slot.
// uses: base
#include <objc/NSObject.h>
#include <objc/objc-internal.h>
#include <stdio.h>

static char *first_page;

static void autorelease_objects(int count) {
    while (count-- > 0) [[NSObject new] autorelease];
}

// Reads the pages as a debugger would, by the offsets that the runtime publishes.
static void show(const char *title) {
    printf("%s\n", title);
    int number = 1;
    for (char *page = first_page; page;
         page = *(char **)(page + objc_debug_autoreleasepoolpage_child_offset)) {
        id *slot = (id *)(page + objc_debug_autoreleasepoolpage_begin_offset);
        id *end = *(id **)(page + objc_debug_autoreleasepoolpage_next_offset);
        int objects = 0, boundaries = 0;
        for (; slot < end; slot++) *slot ? objects++ : boundaries++;
        printf("  page %d: boundaries %d, objects %d\n", number++, boundaries, objects);
    }
}

int main(void) {
    @autoreleasepool {
        // A pool's token is the address of its boundary, which gives away the page.
        void *token = objc_autoreleasePoolPush();
        first_page = (char *)((uintptr_t)token & ~(uintptr_t)4095);
        objc_autoreleasePoolPop(token);

        autorelease_objects(504 + 505);
        show("1009 objects in the outer pool");
        @autoreleasepool {
            autorelease_objects(3);
            show("3 more in an inner pool");
        }
        show("the inner pool is popped");
    }
    show("the outer pool is popped");
}
