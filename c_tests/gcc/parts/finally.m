#include "root.h"

void call_with_handlers(void (*body)(void)) {
    @try {
        body();
    } @catch (id thrown) {
        note("catch");
    } @finally {
        note("finally");
    }
}
