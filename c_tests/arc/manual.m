// Manual counting on NSObject. ABI 2.0 sends these messages, and 2.2 turns them into calls.
// uses: base
// cflags: -fobjc-weak
// variant: clang-19 abi-2.2
#include "specimen.h"
#include <limits.h>

@interface Logged : Specimen
@end
@implementation Logged
- (id)retain { return mark('+'), [super retain]; }
- (oneway void)release { mark('-'), [super release]; }
- (id)autorelease { return mark('a'), [super autorelease]; }
@end

@interface Box : Specimen
@property(nonatomic, retain) id content;
@end
@implementation Box
- (void)dealloc {
    self.content = nil;
    [super dealloc];
}
@end

static void live_and_die(Class cls) {
    __weak id weak;
    @autoreleasepool {
        Box *box = [[[Box alloc] init] autorelease];
        id object = [cls newNamed:'d'];
        weak = object;
        box.content = object;
        CHECK_EQ([[object retain] retainCount], 3);
        [object release];
        [object autorelease];
        CHECK_EQ([object retainCount], 2);
    }
    CHECK(!weak);
}

static void weak_load_goes_to_the_pool(void) {
    @autoreleasepool {
        Specimen *object = [Specimen newNamed:'d'];
        __weak Specimen *weak = object;
        Specimen *loaded = weak;
        [object release];
        CHECK([loaded isAlive]);
    }
    CHECK_TRAIL("d");
}

int main(void) {
    live_and_die([Specimen class]);
    CHECK_TRAIL("d");
    live_and_die([Logged class]);
    CHECK_TRAIL("++-a--d");
    weak_load_goes_to_the_pool();

    id cls = [Logged class];
    CHECK([cls retain] == cls && [cls autorelease] == cls);
    [cls release];
    CHECK([cls retainCount] == ULONG_MAX);
    CHECK_TRAIL("");
    CHECK_ALIVE(0);
}
