#include <stdio.h>

__attribute__((objc_root_class))
@interface Guest {
    Class isa;
}
@end
@implementation Guest
+ (void)load { puts("loaded"); }
@end
