// -[NSObject init] is a designated initializer, so the compiler asks a class with one of its own to
// override it. Under -verify, the build fails unless the warnings are exactly those that are expected.
// uses: foundation
// cflags: -Wno-error=objc-designated-initializers -Xclang -verify -Xclang -verify-ignore-unexpected=note
#include "test.h"
#include <Foundation/Foundation.h>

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

// Foundation's classes name theirs too.
#define SUBCLASS(Name, Super, call)                        \
    @interface Name : Super                                \
    - (instancetype)initAsOwn NS_DESIGNATED_INITIALIZER;   \
    @end                                                   \
    @implementation Name                                   \
    - (instancetype)initAsOwn { return [super call]; }     \
    @end

// expected-warning@+1 {{superclass '-initWithDomain:code:userInfo:' not found}}
SUBCLASS(OwnError, NSError, initWithDomain:@"own" code:1 userInfo:nil)
// expected-warning@+2 {{superclass '-init' not found}}
// expected-warning@+1 {{superclass '-initWithObjects:count:' not found}}
SUBCLASS(OwnArray, NSArray, init)
// expected-warning@+2 {{superclass '-init' not found}}
// expected-warning@+1 {{superclass '-initWithTimeIntervalSinceReferenceDate:' not found}}
SUBCLASS(OwnDate, NSDate, init)

int main(void) { CHECK_EQ([[Counter alloc] initWithCount:1].count, 1); }
