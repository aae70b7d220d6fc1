// A dealloc that throws during a turn leaves the loop usable.
// leaks: Temporary (its dealloc throws)
#include "parts/temporaries.h"

static void throw(void) {
    @throw (id)objc_getClass("Temporary");
}

int main(void) {
    arcrt_loop_t loop = arcrt_loop_enter();
    make_temporary();
    make_temporary()->last_words = throw;
    @try {
        arcrt_loop_turn(loop);
        FAIL("nothing was thrown");
    } @catch (id thrown) {
        CHECK_EQ(living, 1);
    }
    arcrt_loop_exit(loop);
    CHECK_EQ(living, 0);
}
