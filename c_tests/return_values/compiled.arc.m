// Between ARC functions, as clang really compiles them, a result never enters the pool.
// uses: base
// cflags: -fno-objc-arc-exceptions
// variant: clang-19 abi-2.2
// skip: asan tsan (their instrumentation turns the callee's tail call into a plain one)
#include "specimen.h"

@interface Factory : Specimen
@property(nonatomic, strong) id kept;
@end
@implementation Factory
+ (id)product { return [Specimen newNamed:'p']; }
- (id)keptProduct { return _kept; }
@end

__attribute__((noinline, weak)) id make_product(void) { return [Specimen newNamed:'f']; }

int main(void) {
    @autoreleasepool {
        // The first round goes through lazy binding and empty method caches.
        for (int round = 0; round < 2; round++) {
            { PRECISE id product = [Factory product]; }
            { PRECISE id product = make_product(); }
            [Factory product];
            CHECK_TRAIL("pfp");

            {
                PRECISE Factory *factory = [Factory new];
                factory.kept = [Specimen newNamed:'k'];
                { PRECISE id product = [factory keptProduct]; }
            }
            CHECK_TRAIL("k");
        }
        CHECK_EQ(objc_arc_autorelease_count_np(), 0);
    }
    CHECK_ALIVE(0);
}
