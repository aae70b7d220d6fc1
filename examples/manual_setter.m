// A setter without ARC retains the new value before it releases the old, which may be the new
// value's only owner.
// uses: base
#include <objc/NSObject.h>
#include <stdio.h>

@interface Node : NSObject
@property(nonatomic) int number;
@property(nonatomic, retain) Node *next;
@end

@implementation Node

- (void)setNext:(Node *)next {
    Node *old = _next;
    _next = [next retain];
    [old release];
}

- (void)dealloc {
    printf("  node %d dies\n", _number);
    [_next release];
    [super dealloc];
}

@end

int main(void) {
    Node *head = nil;
    for (int number = 3; number >= 1; number--) {
        Node *node = [Node new];
        node.number = number;
        node.next = head;
        [head release];
        head = node;
    }
    puts("head.next = head.next");
    head.next = head.next;
    puts("head.next = head.next.next");
    head.next = head.next.next;
    printf("  node %d lives, with count %lu\n", head.next.number, [head.next retainCount]);
    puts("[head release]");
    [head release];
}
