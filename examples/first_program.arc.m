// Ordinary Objective-C under ARC, on <arcrt/Base.h> alone.
// uses: base
#include <arcrt/Base.h>
#include <stdio.h>

@interface Person : NSObject
@property(copy) NSString *name;
@property(weak) Person *neighbour;
@end

@implementation Person
- (void)dealloc {
    printf("%s moves out\n", _name.UTF8String);
}
@end

int main(void) {
    @autoreleasepool {
        Person *tenant = [Person new];
        tenant.name = @"Tenant";
        @autoreleasepool {
            __attribute__((objc_precise_lifetime)) Person *lodger = [Person new];
            lodger.name = [NSString stringWithFormat:@"Lodger %@", @42];
            tenant.neighbour = lodger;
            printf("next door: %s\n", tenant.neighbour.name.UTF8String);
        }
        printf("next door: %s\n", tenant.neighbour ? "someone" : "nobody");
    }
}
