__attribute__((objc_root_class))
@interface Gadget
@end
@implementation Gadget
@end
