#include <objc/NSObject.h>
#include <objc/objc-internal.h>

int retains;

@interface Specimen : NSObject
@end

@implementation Specimen (Counting)
- (id)retain { return retains++, _objc_rootRetain(self); }
@end
