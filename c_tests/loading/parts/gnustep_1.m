// cflags: -fobjc-runtime=gnustep-1.9
// ldflags: -Wl,-z,now
#include <stdio.h>

__attribute__((objc_root_class))
@interface Old {
    Class isa;
}
@end
@implementation Old
+ (void)load { puts("loaded"); }
+ (void)run {}
@end

@interface Older : Old
@end
@implementation Older
+ (void)run { [super run]; }
@end

int main(void) {
    @try {
        [Older run];
    } @catch (id error) {
    }
}
