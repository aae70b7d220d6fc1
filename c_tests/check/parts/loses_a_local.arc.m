// ARC code that is built, as by default, without -fobjc-arc-exceptions.
// uses: base
#include <objc/NSObject.h>
#include <stdbool.h>

@interface Entry : NSObject
@property id name;
@end

@implementation Entry
- (void)decode:(bool)throws {
    if (throws) @throw [Entry class];
}
@end

__attribute__((noinline)) static void load(bool throws) {
    Entry *entry = [Entry new];
    [entry decode:throws];
}

void load_entries(bool throws) {
    for (int i = 0; i < 5; i++) {
        @try {
            load(throws);
        } @catch (id thrown) {
        }
    }
}
