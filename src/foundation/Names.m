// From names to the runtime's things, and back.
#include <Foundation/Foundation.h>

NSString *NSStringFromClass(Class aClass) {
    return aClass ? [NSString stringWithFormat:@"%s", class_getName(aClass)] : nil;
}

NSString *NSStringFromSelector(SEL selector) {
    return selector ? [NSString stringWithFormat:@"%s", sel_getName(selector)] : nil;
}

Class NSClassFromString(NSString *name) {
    const char *text = [name UTF8String];
    return text ? (Class)objc_getClass(text) : Nil;
}

Protocol *NSProtocolFromString(NSString *name) {
    const char *text = [name UTF8String];
    return text ? objc_getProtocol(text) : nil;
}

SEL NSSelectorFromString(NSString *name) {
    return sel_registerName([name UTF8String]);
}

NSString *NSStringFromProtocol(Protocol *protocol) {
    return protocol ? [NSString stringWithUTF8String:protocol_getName(protocol)] : nil;
}

NSString *NSStringFromRange(NSRange range) {
    return [NSString stringWithFormat:@"{%lu, %lu}", range.location, range.length];
}
