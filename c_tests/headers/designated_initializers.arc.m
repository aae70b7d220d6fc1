// -[NSObject init] is a designated initializer, so the compiler asks a class with one of its own to
// override it. Under -verify, the build fails unless the warnings are exactly those that are expected.
// uses: foundation
// cflags: -Wno-error=objc-designated-initializers -Xclang -verify -Xclang -verify-ignore-unexpected=note
#include "test.h"
#include <objc/NSObject.h>

@interface Counter : NSObject
@property(readonly) int count;
- (instancetype)initWithCount:(int)count NS_DESIGNATED_INITIALIZER;
@end

@implementation Counter // expected-warning {{designated initializer of the superclass '-init' not found}}
- (instancetype)initWithCount:(int)count {
    if ((self = [super init])) _count = count;
    return self;
}
@end

int main(void) { CHECK_EQ([[Counter alloc] initWithCount:1].count, 1); }
