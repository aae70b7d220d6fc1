// A user's ARC program. packaging/check builds it again against each installed copy, and gives it
// an argument so that it leaves a cycle for arcrt-check to find.
// uses: base
// stdout: caught
// stdout: the node died
#import <objc/NSObject.h>
#include <stdio.h>

@interface Node : NSObject
@property(copy) void (^action)(void);
@property Node *next;
@end

@implementation Node
- (void)dealloc {
    puts("the node died");
}
@end

__attribute__((noinline)) static void use_a_node(BOOL leave_cycle) {
    Node *node = [Node new];
    if (leave_cycle) node.next = node;
    node.action = ^{
        @throw [NSObject new];
    };
    @try {
        node.action();
    } @catch (NSObject *thrown) {
        puts("caught");
    }
}

int main(int argc, __attribute__((unused)) char **argv) {
    @autoreleasepool {
        use_a_node(argc > 1);
    }
}
