// Leaks 600 cycles, each of a class of its own.
// uses: base
#include <objc/NSObject.h>
#include <objc/runtime.h>
#include <stdio.h>

@interface Node : NSObject
@property(nonatomic, retain) id next;
@end
@implementation Node
@end

int main(void) {
    for (int i = 0; i < 600; i++) {
        char name[20];
        snprintf(name, sizeof name, "Kind%d", i);
        Class kind = objc_allocateClassPair([Node class], name, 0);
        objc_registerClassPair(kind);
        Node *node = [kind new];
        node.next = node;
        [node release];
    }
}
