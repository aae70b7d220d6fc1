// From names to the runtime's things, and back. libarcrt-base has the two that it needs itself.
#include <Foundation/Foundation.h>

const char arcrt_foundation_anchor = 0;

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
    return [NSString stringWithFormat:@"{location=%lu, length=%lu}", range.location, range.length];
}
