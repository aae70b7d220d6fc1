// @synchronized unlocks on every way out of its block, and works on an object in its dealloc.
// uses: base
// cflags: -fobjc-arc-exceptions
#include "racing.h"
#include "specimen.h"
#include <objc/objc-internal.h>
#include <objc/objc-sync.h>

static id lock;

static void check_free(void) {
    CHECK(objc_sync_try_enter(lock));
    objc_sync_exit(lock);
}

static void check_held(void) { CHECK(!objc_sync_try_enter(lock)); }

static void leave_by_return(void) {
    @synchronized(lock) {
        on_another_thread(check_held);
        return;
    }
}

@interface Careful : Specimen
@end
@implementation Careful
- (void)dealloc {
    @synchronized(self) {
        mark('s');
    }
}
@end

int main(void) {
    lock = [Careful new];
    leave_by_return();
    on_another_thread(check_free);

    @try {
        @synchronized(lock) {
            @synchronized(lock) {
                @throw [Specimen class];
            }
        }
    } @catch (id thrown) {
        mark('!');
    }
    on_another_thread(check_free);

    lock = nil;
    @synchronized(lock) {
        mark('n');
    }
    CHECK_TRAIL("!sn");
}
