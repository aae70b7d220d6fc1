#include "Support.h"

#include <objc/blocks_runtime.h>
#include <objc/message.h>

const char arcrt_base_anchor = 0, arcrt_foundation_anchor = 0;

static BOOL inherits_from(Class class, Class ancestor) {
    for (; class != Nil; class = class_getSuperclass(class)) {
        if (class == ancestor) return YES;
    }
    return NO;
}

static BOOL adopts(Class class, Protocol *protocol) {
    for (; protocol && class != Nil; class = class_getSuperclass(class)) {
        if (class_conformsToProtocol(class, protocol)) return YES;
    }
    return NO;
}

// A class object answers the instance methods too, unless a class method stands in their way.
@implementation NSObject

/// Runs before the +load of every subclass. It sends no message, which would start +initialize.
+ (void)load {
    objc_create_block_classes_as_subclasses_of(self);
    class_addProtocol((Class)objc_getRequiredClass("_NSBlock"), @protocol(NSCopying));
    class_setSuperclass(objc_getRequiredClass("Protocol"), self);
    register_tiny_strings();
}

+ (void)initialize {
}

#pragma mark Birth and death

/// Tells the runtime that these methods do nothing that its own short cuts would not.
+ (void)_TrivialAllocInit {
}

+ (instancetype)alloc {
    return _objc_rootAlloc(self);
}

+ (instancetype)allocWithZone:(NSZone *)zone {
    return _objc_rootAllocWithZone(self, zone);
}

+ (instancetype)new {
    return [objc_alloc(self) init];
}

- (instancetype)init {
    return self;
}

- (void)dealloc {
    _objc_rootDealloc(self);
}

+ (void)dealloc {
}

- (NSZone *)zone {
    return _objc_rootZone(self);
}

#pragma mark Counting

/// Tells the runtime that it may count without sending these messages. They must stay tail calls:
/// the return-value handshake looks at the return address.
- (void)_ARCCompliantRetainRelease {
}

- (instancetype)retain {
    return _objc_rootRetain(self);
}

- (oneway void)release {
    _objc_rootRelease(self);
}

- (instancetype)autorelease {
    return _objc_rootAutorelease(self);
}

- (NSUInteger)retainCount {
    return _objc_rootRetainCount(self);
}

- (BOOL)_tryRetain {
    return _objc_rootTryRetain(self);
}

- (BOOL)_isDeallocating {
    return _objc_rootIsDeallocating(self);
}

- (BOOL)allowsWeakReference {
    return ![self _isDeallocating];
}

- (BOOL)retainWeakReference {
    return [self _tryRetain];
}

#pragma mark Classes are never counted

+ (void)_ARCCompliantRetainRelease {
}

+ (id)retain {
    return (id)self;
}

+ (oneway void)release {
}

+ (id)autorelease {
    return (id)self;
}

+ (NSUInteger)retainCount {
    return NSUIntegerMax;
}

+ (BOOL)_tryRetain {
    return YES;
}

+ (BOOL)_isDeallocating {
    return NO;
}

#pragma mark Copying

- (id)copy {
    return [(id<NSCopying>)self copyWithZone:NULL];
}

- (id)mutableCopy {
    return [(id<NSMutableCopying>)self mutableCopyWithZone:NULL];
}

+ (id)copyWithZone:(NSZone *)zone {
    (void)zone;
    return (id)self;
}

+ (id)mutableCopyWithZone:(NSZone *)zone {
    (void)zone;
    return (id)self;
}

#pragma mark Identity

- (instancetype)self {
    return self;
}

- (BOOL)isEqual:(id)object {
    return object == self;
}

- (NSUInteger)hash {
    return (NSUInteger)self;
}

+ (NSUInteger)hash {
    return (NSUInteger)self;
}

- (BOOL)isProxy {
    return NO;
}

- (NSString *)description {
    return [NSString stringWithFormat:@"<%s: %p>", class_getName([self class]), (void *)self];
}

+ (NSString *)description {
    return NSStringFromClass(self);
}

- (NSString *)debugDescription {
    return [self description];
}

+ (NSString *)debugDescription {
    return [self description];
}

#pragma mark Classes and protocols

- (Class)class {
    return object_getClass(self);
}

+ (Class)class {
    return self;
}

- (Class)superclass {
    return class_getSuperclass([self class]);
}

+ (Class)superclass {
    return class_getSuperclass(self);
}

- (BOOL)isKindOfClass:(Class)aClass {
    return inherits_from([self class], aClass);
}

+ (BOOL)isKindOfClass:(Class)aClass {
    return inherits_from(object_getClass((id)self), aClass);
}

- (BOOL)isMemberOfClass:(Class)aClass {
    return [self class] == aClass;
}

+ (BOOL)isMemberOfClass:(Class)aClass {
    return object_getClass((id)self) == aClass;
}

+ (BOOL)isSubclassOfClass:(Class)aClass {
    return inherits_from(self, aClass);
}

- (BOOL)conformsToProtocol:(Protocol *)protocol {
    return adopts([self class], protocol);
}

+ (BOOL)conformsToProtocol:(Protocol *)protocol {
    return adopts(self, protocol);
}

#pragma mark Messages

- (BOOL)respondsToSelector:(SEL)selector {
    return class_respondsToSelector(object_getClass(self), selector);
}

+ (BOOL)instancesRespondToSelector:(SEL)selector {
    return class_respondsToSelector(self, selector);
}

- (IMP)methodForSelector:(SEL)selector {
    REQUIRE_NONNULL(selector);
    return class_getMethodImplementation(object_getClass(self), selector);
}

+ (IMP)instanceMethodForSelector:(SEL)selector {
    REQUIRE_NONNULL(selector);
    return class_getMethodImplementation(self, selector);
}

- (id)performSelector:(SEL)selector {
    REQUIRE_NONNULL(selector);
    return ((id(*)(id, SEL))(void *)objc_msgSend)(self, selector);
}

- (id)performSelector:(SEL)selector withObject:(id)object {
    REQUIRE_NONNULL(selector);
    return ((id(*)(id, SEL, id))(void *)objc_msgSend)(self, selector, object);
}

- (id)performSelector:(SEL)selector withObject:(id)first withObject:(id)second {
    REQUIRE_NONNULL(selector);
    return ((id(*)(id, SEL, id, id))(void *)objc_msgSend)(self, selector, first, second);
}

+ (BOOL)resolveClassMethod:(SEL)selector {
    (void)selector;
    return NO;
}

+ (BOOL)resolveInstanceMethod:(SEL)selector {
    (void)selector;
    return NO;
}

- (id)forwardingTargetForSelector:(SEL)selector {
    (void)selector;
    return nil;
}

- (void)doesNotRecognizeSelector:(SEL)selector {
    const char *kind = class_isMetaClass(object_getClass(self)) ? "class" : "instance";
    fail_in_method(NSInvalidArgumentException, self, selector,
                   "unrecognized selector sent to %s %p", kind, (void *)self);
}

@end
