// <objc/Protocol.h> declares each method that a protocol answers.
#include "test.h"
#include <objc/Protocol.h>

@protocol Named
@end
@protocol Titled <Named>
@end

int main(void) {
    Protocol *named = @protocol(Named), *titled = @protocol(Titled);
    CHECK_STR_EQ([named name], "Named");
    CHECK([titled conformsTo:named] && ![named conformsTo:titled]);
    CHECK([named isEqual:[named self]] && [named hash] != [titled hash]);
    CHECK([named isKindOfClass:[Protocol class]] && [named isMemberOfClass:[named class]]);
    CHECK([named respondsToSelector:@selector(name)]);
    CHECK([named copy] == named && [named copyWithZone:NULL] == named);
    CHECK([[named retain] autorelease] == named && [named retainCount] == ~0ul);
    [named release];
}
