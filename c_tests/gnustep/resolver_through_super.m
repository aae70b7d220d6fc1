// Base's proxy hook asks the resolvers, but sees only a receiver. A lookup that names a class must
// ask for itself.
// library: parts/foundation.m
#include "parts/foundation.h"
#include "test.h"
#include <objc/hooks.h>

static int questions;
static long twice(id self, SEL selector, long n) { return (void)self, (void)selector, 2 * n; }

@interface Parent : MockObject
@end
@interface Parent (Resolved)
- (long)twice:(long)n;
- (long)double:(long)n;
+ (long)twice:(long)n;
@end
@implementation Parent
+ (BOOL)resolveInstanceMethod:(SEL)selector {
    return questions++, class_addMethod(objc_getClass("Parent"), selector, (IMP)twice, "q@:q");
}
+ (BOOL)resolveClassMethod:(SEL)selector {
    return questions++, class_addMethod(objc_getMetaClass("Parent"), selector, (IMP)twice, "q@:q");
}
@end

@interface Child : Parent
@end
@implementation Child
- (long)twice:(long)n { return [super twice:n] + 1; }
+ (long)twice:(long)n { return [super twice:n] + 2; }
@end

static id ask_resolver(id receiver, SEL selector) {
    return [object_getClass(receiver) resolveInstanceMethod:selector] ? receiver : nil;
}

int main(void) {
    objc_proxy_lookup = ask_resolver;
    Child *child = [Child new];
    CHECK_EQ([child twice:20], 41);
    CHECK_EQ([Child twice:20], 42);
    CHECK_PTR_EQ(class_getMethodImplementation(object_getClass(child), sel_registerName("again:")), twice);
    CHECK_EQ([child double:4], 8);
    CHECK_EQ(questions, 4);
    [child release];
}
