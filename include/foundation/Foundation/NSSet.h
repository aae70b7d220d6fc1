// Collections of distinct objects.
#ifndef ARCRT_FOUNDATION_NSSET_H
#define ARCRT_FOUNDATION_NSSET_H

#include "NSArray.h"

#ifdef __OBJC__
NS_ASSUME_NONNULL_BEGIN

/// Objects that differ by `isEqual:`, found by `hash`. A subclass may supply its own by overriding
/// `count`, `member:` and `objectEnumerator`.
@interface NSSet<__covariant ObjectType> : NSObject <NSCopying, NSMutableCopying, NSFastEnumeration>
+ (instancetype)set;
+ (instancetype)setWithObject:(ObjectType)object;
+ (instancetype)setWithObjects:(nullable ObjectType)first, ... NS_REQUIRES_NIL_TERMINATION;
+ (instancetype)setWithObjects:(const ObjectType _Nonnull[_Nullable])objects
                         count:(NSUInteger)count;
+ (instancetype)setWithArray:(nullable NSArray<ObjectType> *)array;
+ (instancetype)setWithSet:(nullable NSSet<ObjectType> *)other;
- (instancetype)init NS_DESIGNATED_INITIALIZER;
- (instancetype)initWithObjects:(nullable ObjectType)first, ... NS_REQUIRES_NIL_TERMINATION;
- (instancetype)initWithObjects:(const ObjectType _Nonnull[_Nullable])objects
                          count:(NSUInteger)count NS_DESIGNATED_INITIALIZER;
- (instancetype)initWithArray:(nullable NSArray<ObjectType> *)array;
- (instancetype)initWithSet:(nullable NSSet<ObjectType> *)other;
/// With `copiesItems`, holds the result of each object's `copyWithZone:`.
- (instancetype)initWithSet:(nullable NSSet<ObjectType> *)other copyItems:(BOOL)copiesItems;

@property(readonly) NSUInteger count;
/// The object in the set that is equal to this one, if any.
- (nullable ObjectType)member:(nullable ObjectType)object;
- (BOOL)containsObject:(nullable ObjectType)object;
- (nullable ObjectType)anyObject;
@property(readonly, copy) NSArray<ObjectType> *allObjects;
- (BOOL)intersectsSet:(nullable NSSet<ObjectType> *)other;
- (BOOL)isSubsetOfSet:(nullable NSSet<ObjectType> *)other;
- (BOOL)isEqualToSet:(nullable NSSet<ObjectType> *)other;

- (NSEnumerator<ObjectType> *)objectEnumerator;
/// The block may remove the object that it was given.
- (void)enumerateObjectsUsingBlock:(void (^)(ObjectType object, BOOL *stop))block;
- (void)makeObjectsPerformSelector:(SEL)selector;
- (void)makeObjectsPerformSelector:(SEL)selector withObject:(nullable id)argument;

- (NSSet<ObjectType> *)setByAddingObject:(ObjectType)object;
- (NSSet<ObjectType> *)setByAddingObjectsFromSet:(nullable NSSet<ObjectType> *)other;
- (NSSet<ObjectType> *)setByAddingObjectsFromArray:(nullable NSArray<ObjectType> *)other;
- (NSSet<ObjectType> *)objectsPassingTest:(BOOL (^)(ObjectType object, BOOL *stop))test;
@end

/// A subclass with contents of its own also overrides the first two methods.
@interface NSMutableSet<ObjectType> : NSSet<ObjectType>
/// Does nothing if an equal object is in the set.
- (void)addObject:(ObjectType)object;
- (void)removeObject:(ObjectType)object;

+ (instancetype)setWithCapacity:(NSUInteger)capacity;
- (instancetype)init NS_DESIGNATED_INITIALIZER;
- (instancetype)initWithCapacity:(NSUInteger)capacity NS_DESIGNATED_INITIALIZER;

- (void)addObjectsFromArray:(nullable NSArray<ObjectType> *)array;
- (void)unionSet:(nullable NSSet<ObjectType> *)other;
- (void)minusSet:(nullable NSSet<ObjectType> *)other;
- (void)intersectSet:(nullable NSSet<ObjectType> *)other;
- (void)setSet:(nullable NSSet<ObjectType> *)other;
- (void)removeAllObjects;
@end

NS_ASSUME_NONNULL_END
#endif
#endif
