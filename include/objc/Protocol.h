/* The class of protocol objects, which are never freed. */
#ifndef ARCRT_OBJC_PROTOCOL_H
#define ARCRT_OBJC_PROTOCOL_H

#include "Object.h"

#ifdef __OBJC__
struct _NSZone;

@interface Protocol : Object
+ (Class)class;
- (const char *)name;
/* Whether it is that protocol, or adopts it. */
- (BOOL)conformsTo:(Protocol *)protocol;
/* Protocols of one name are equal. */
- (BOOL)isEqual:(id)object;
- (unsigned long)hash;

- (Class)class;
- (id)self;
- (BOOL)isKindOfClass:(Class)aClass;
- (BOOL)isMemberOfClass:(Class)aClass;
- (BOOL)respondsToSelector:(SEL)selector;

/* A copy is the protocol itself, and counting does nothing. */
- (id)copy;
- (id)copyWithZone:(struct _NSZone *)zone;
- (id)retain;
- (oneway void)release;
- (id)autorelease;
- (unsigned long)retainCount;
@end
#endif

#endif
