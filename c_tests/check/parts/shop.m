// The program behind crates/findings/samples/0.1.0: a zombie, a cycle and a missing pool.
// uses: base
// cflags: -fno-optimize-sibling-calls
#import <objc/NSObject.h>
@interface Order : NSObject
@property(retain) id next;
@end
@implementation Order
- (int)total { return 1; }
- (void)ship { [self release]; }
@end
static void bill(Order *order) { for (int i = 0; i < 3; i++) [order total]; }
static void link_up(void) { Order *order = [Order new]; order.next = order; [order release]; }
static void stray(void) { [[Order new] autorelease]; }
int main(void) {
    Order *order = [Order new];
    [order ship];
    bill(order);
    link_up();
    stray();
}
