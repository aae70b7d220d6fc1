// C++ captures and members: what they own is seen, and none of their code is run for the search.
// uses: base
// env: ARCRT_CHECK=all
// checks: own
// status: 23
// stderr: Ledger._onChange -> block -> Ledger
#include "test.h"
#include <objc/NSObject.h>

@interface Ledger : NSObject
@property(nonatomic, copy) void (^onChange)(void);
@end

@implementation Ledger
@end

static bool has_finished;

struct Holder {
    id object;
    explicit Holder(id object) : object(object) {}
    Holder(const Holder &other) : object(other.object) { CHECK(!has_finished); }
    ~Holder() { CHECK(!has_finished); }
};

int main() {
    @autoreleasepool {
        Ledger *ledger = [Ledger new];
        Holder holder(ledger);
        ledger.onChange = ^{ [holder.object hash]; };
    }
    has_finished = true;
}
