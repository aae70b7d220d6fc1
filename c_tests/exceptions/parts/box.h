// An object that owns a foreign exception.
#include "tracked.h"
#include <objc/hooks.h>
#include <unwind.h>

@interface Box : Tracked {
    struct _Unwind_Exception *contents;
}
@end
@implementation Box
+ (id)exceptionWithForeignException:(struct _Unwind_Exception *)exception {
    Box *box = [self new];
    box->contents = exception;
    return objc_autorelease(box);
}
- (void)rethrow {
    struct _Unwind_Exception *exception = contents;
    contents = NULL;
    _Unwind_Resume_or_Rethrow(exception);
}
- (void)dealloc {
    if (contents) _Unwind_DeleteException(contents);
    [super dealloc];
}
@end
