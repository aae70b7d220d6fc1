// The root class of libarcrt-foundation, which must never be linked beside another Foundation.
#ifndef ARCRT_OBJC_NSOBJECT_H
#define ARCRT_OBJC_NSOBJECT_H

#include "NSObjCRuntime.h"

/// Zones are ignored.
typedef struct _NSZone NSZone;

#ifdef __OBJC__

#if __has_feature(objc_arc)
#define ARCRT_NOT_UNDER_ARC __attribute__((unavailable("not available under ARC")))
#else
#define ARCRT_NOT_UNDER_ARC
#endif

OBJC_BEGIN_DECLS
/// Short literals and blocks need the library but name none of its symbols. This reference keeps
/// the linker from leaving it out of such a program.
extern const char arcrt_base_anchor;
__attribute__((used, retain)) static const char *const arcrt_base_reference = &arcrt_base_anchor;
OBJC_END_DECLS

// Compiled code refers to the bounds of these sections, so a link fails if the optimiser or
// --gc-sections leaves one empty. Each gets an entry of zeros, which the runtime skips.
#define ARCRT_KEEP_SECTION(name, words) \
    __attribute__((used, retain, aligned(8), section("__objc_" #name))) \
    static void *arcrt_keep_##name[words]
ARCRT_KEEP_SECTION(class_refs, 1);
ARCRT_KEEP_SECTION(constant_string, 4);
ARCRT_KEEP_SECTION(protocol_refs, 1);
ARCRT_KEEP_SECTION(protocols, 11);
ARCRT_KEEP_SECTION(selectors, 2);
#undef ARCRT_KEEP_SECTION

@class NSString;

@protocol NSObject
@property(readonly) NSUInteger hash;
@property(readonly) Class superclass;
@property(readonly, copy) NSString *description;
- (BOOL)isEqual:(id)object;
- (Class)class;
- (instancetype)self;
- (BOOL)isProxy;
- (BOOL)isKindOfClass:(Class)aClass;
- (BOOL)isMemberOfClass:(Class)aClass;
- (BOOL)conformsToProtocol:(Protocol *)protocol;
- (BOOL)respondsToSelector:(SEL)selector;
- (id)performSelector:(SEL)selector;
- (id)performSelector:(SEL)selector withObject:(id)object;
- (id)performSelector:(SEL)selector withObject:(id)first withObject:(id)second;
- (instancetype)retain ARCRT_NOT_UNDER_ARC;
- (oneway void)release ARCRT_NOT_UNDER_ARC;
- (instancetype)autorelease ARCRT_NOT_UNDER_ARC;
- (NSUInteger)retainCount ARCRT_NOT_UNDER_ARC;
- (NSZone *)zone ARCRT_NOT_UNDER_ARC;
@optional
@property(readonly, copy) NSString *debugDescription;
@end

@protocol NSCopying
- (id)copyWithZone:(NSZone *)zone;
@end

@protocol NSMutableCopying
- (id)mutableCopyWithZone:(NSZone *)zone;
@end

__attribute__((objc_root_class))
@interface NSObject <NSObject> {
    Class isa __attribute__((deprecated("the word also holds the count; use object_getClass")));
}
+ (void)load;
+ (void)initialize;
+ (instancetype)alloc;
+ (instancetype)allocWithZone:(NSZone *)zone;
+ (instancetype)new;
#if NS_ENFORCE_NSOBJECT_DESIGNATED_INITIALIZER
- (instancetype)init NS_DESIGNATED_INITIALIZER;
#else
- (instancetype)init;
#endif
- (void)dealloc;

/// These send `copyWithZone:` and `mutableCopyWithZone:`, which a subclass must supply.
- (id)copy;
- (id)mutableCopy;
+ (id)copyWithZone:(NSZone *)zone ARCRT_NOT_UNDER_ARC;
+ (id)mutableCopyWithZone:(NSZone *)zone ARCRT_NOT_UNDER_ARC;

+ (Class)class;
+ (Class)superclass;
+ (NSUInteger)hash;
+ (NSString *)description;
+ (NSString *)debugDescription;
+ (BOOL)isSubclassOfClass:(Class)aClass;
+ (BOOL)conformsToProtocol:(Protocol *)protocol;
+ (BOOL)instancesRespondToSelector:(SEL)selector;
+ (IMP)instanceMethodForSelector:(SEL)selector;
- (IMP)methodForSelector:(SEL)selector;

+ (BOOL)resolveClassMethod:(SEL)selector;
+ (BOOL)resolveInstanceMethod:(SEL)selector;
- (id)forwardingTargetForSelector:(SEL)selector;
- (void)doesNotRecognizeSelector:(SEL)selector;

/// Asked only of a class that overrides the counting methods, at each weak store and weak load.
- (BOOL)allowsWeakReference;
- (BOOL)retainWeakReference;
@end

#endif
#endif
