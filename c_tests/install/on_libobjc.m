// A program written for libobjc2. packaging/check-libobjc builds it against arcrt in that place.
// stdout: the block was called
#include <Block.h>
#include <objc/objc-arc.h>
#include <objc/runtime.h>
#include <stdio.h>

__attribute__((objc_root_class))
@interface Caller {
    Class isa;
}
@end

@implementation Caller
+ (void)call:(void (^)(void))block {
    void (^copy)(void) = Block_copy(block);
    copy();
    Block_release(copy);
}
@end

int main(void) {
    const char *text = "the block was called";
    [Caller call:^{
        puts(text);
    }];
}
