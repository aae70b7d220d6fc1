// A program may define Foundation's other names beside libarcrt-base, which has none of them.
// uses: base
#include "test.h"

#include <arcrt/Base.h>

#define NS_ENUM(name) enum name
NS_ENUM(Own){NSNotFound = -1, NSBackwardsSearch};

@interface NSArray : NSObject
@property int count;
+ (instancetype)arrayWithObjects:(const id *)objects count:(NSUInteger)count;
@end

@implementation NSArray
+ (instancetype)arrayWithObjects:(const id *)objects count:(NSUInteger)count {
    NSArray *array = [[self new] autorelease];
    array.count = (int)count * [objects[0] intValue];
    return array;
}
@end

/// libarcrt-base has a helper of this name.
int new_string(void) {
    return 5;
}

int main(void) {
    @autoreleasepool {
        CHECK_EQ((@[ @(new_string()), [NSString stringWithFormat:@"%d", 1] ].count), 10);
    }
    const char *others[] = {"NSMutableArray", "NSDictionary", "NSSet",   "NSEnumerator",
                            "NSValue",        "NSNull",       "NSError", "NSException"};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        CHECK_MSG(!objc_lookUpClass(others[i]), "%s exists", others[i]);
    }
    CHECK([NSNumber superclass] == [NSObject class]);
    CHECK(![@"" respondsToSelector:sel_registerName("hasPrefix:")]);
}
