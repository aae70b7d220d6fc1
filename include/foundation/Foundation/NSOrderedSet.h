// Distinct objects in order.
#ifndef ARCRT_FOUNDATION_NSORDEREDSET_H
#define ARCRT_FOUNDATION_NSORDEREDSET_H

#include "NSIndexSet.h"
#include "NSSet.h"

#ifdef __OBJC__
NS_ASSUME_NONNULL_BEGIN

/// An array that holds no two equal objects, and finds one by its `hash`. The methods do what those
/// of the same name do in an array or a set.
@interface NSOrderedSet<__covariant ObjectType>
    : NSObject <NSCopying, NSMutableCopying, NSFastEnumeration>
/// Each keeps the first of several equal objects.
+ (instancetype)orderedSet;
+ (instancetype)orderedSetWithObject:(ObjectType)object;
+ (instancetype)orderedSetWithObjects:(nullable ObjectType)first, ... NS_REQUIRES_NIL_TERMINATION;
+ (instancetype)orderedSetWithObjects:(const ObjectType _Nonnull[_Nullable])objects
                                count:(NSUInteger)count;
+ (instancetype)orderedSetWithArray:(nullable NSArray<ObjectType> *)array;
+ (instancetype)orderedSetWithSet:(nullable NSSet<ObjectType> *)set;
+ (instancetype)orderedSetWithOrderedSet:(nullable NSOrderedSet<ObjectType> *)other;
- (instancetype)init NS_DESIGNATED_INITIALIZER;
- (instancetype)initWithObject:(ObjectType)object;
- (instancetype)initWithObjects:(nullable ObjectType)first, ... NS_REQUIRES_NIL_TERMINATION;
- (instancetype)initWithObjects:(const ObjectType _Nonnull[_Nullable])objects
                          count:(NSUInteger)count NS_DESIGNATED_INITIALIZER;
- (instancetype)initWithArray:(nullable NSArray<ObjectType> *)array;
- (instancetype)initWithSet:(nullable NSSet<ObjectType> *)set;
- (instancetype)initWithOrderedSet:(nullable NSOrderedSet<ObjectType> *)other;

/// Views, which show later changes too. Copy one to keep it as it is.
@property(readonly, strong) NSArray<ObjectType> *array;
@property(readonly, strong) NSSet<ObjectType> *set;
@property(readonly, copy) NSOrderedSet<ObjectType> *reversedOrderedSet;

@property(readonly) NSUInteger count;
- (ObjectType)objectAtIndex:(NSUInteger)index;
- (ObjectType)objectAtIndexedSubscript:(NSUInteger)index;
- (NSArray<ObjectType> *)objectsAtIndexes:(NSIndexSet *)indexes;
@property(nullable, nonatomic, readonly) ObjectType firstObject;
@property(nullable, nonatomic, readonly) ObjectType lastObject;
- (void)getObjects:(ObjectType __unsafe_unretained _Nonnull[_Nonnull])objects range:(NSRange)range;

- (BOOL)containsObject:(nullable ObjectType)object;
- (NSUInteger)indexOfObject:(nullable ObjectType)object;
- (NSUInteger)indexOfObjectPassingTest:
    (BOOL (^)(ObjectType object, NSUInteger index, BOOL *stop))test;
- (NSIndexSet *)indexesOfObjectsPassingTest:
    (BOOL (^)(ObjectType object, NSUInteger index, BOOL *stop))test;
- (BOOL)isEqualToOrderedSet:(nullable NSOrderedSet<ObjectType> *)other;
- (BOOL)intersectsSet:(nullable NSSet<ObjectType> *)set;
- (BOOL)intersectsOrderedSet:(nullable NSOrderedSet<ObjectType> *)other;
- (BOOL)isSubsetOfSet:(nullable NSSet<ObjectType> *)set;
- (BOOL)isSubsetOfOrderedSet:(nullable NSOrderedSet<ObjectType> *)other;

- (NSEnumerator<ObjectType> *)objectEnumerator;
- (NSEnumerator<ObjectType> *)reverseObjectEnumerator;
- (void)enumerateObjectsUsingBlock:(void (^)(ObjectType object, NSUInteger index, BOOL *stop))block;
- (void)enumerateObjectsWithOptions:(NSEnumerationOptions)options
                         usingBlock:(void (^)(ObjectType object, NSUInteger i, BOOL *stop))block;
- (NSArray<ObjectType> *)sortedArrayUsingComparator:(NSComparator)comparator;
@end

@interface NSMutableOrderedSet<ObjectType> : NSOrderedSet<ObjectType>
+ (instancetype)orderedSetWithCapacity:(NSUInteger)capacity;
- (instancetype)init NS_DESIGNATED_INITIALIZER;
- (instancetype)initWithCapacity:(NSUInteger)capacity NS_DESIGNATED_INITIALIZER;

/// These do nothing with an object if an equal one is elsewhere in the set.
- (void)addObject:(ObjectType)object;
- (void)addObjectsFromArray:(nullable NSArray<ObjectType> *)array;
- (void)insertObject:(ObjectType)object atIndex:(NSUInteger)index;
- (void)replaceObjectAtIndex:(NSUInteger)index withObject:(ObjectType)object;
/// With these two, an index equal to the count adds the object.
- (void)setObject:(ObjectType)object atIndex:(NSUInteger)index;
- (void)setObject:(ObjectType)object atIndexedSubscript:(NSUInteger)index;

- (void)exchangeObjectAtIndex:(NSUInteger)first withObjectAtIndex:(NSUInteger)second;
/// The index counts what is left once the objects are taken out.
- (void)moveObjectsAtIndexes:(NSIndexSet *)indexes toIndex:(NSUInteger)index;
- (void)sortUsingComparator:(NSComparator)comparator;

- (void)removeObject:(nullable ObjectType)object;
- (void)removeObjectAtIndex:(NSUInteger)index;
- (void)removeObjectsAtIndexes:(NSIndexSet *)indexes;
- (void)removeObjectsInRange:(NSRange)range;
- (void)removeObjectsInArray:(nullable NSArray<ObjectType> *)array;
- (void)removeAllObjects;

- (void)unionSet:(nullable NSSet<ObjectType> *)set;
- (void)minusSet:(nullable NSSet<ObjectType> *)set;
- (void)intersectSet:(nullable NSSet<ObjectType> *)set;
- (void)unionOrderedSet:(nullable NSOrderedSet<ObjectType> *)other;
- (void)minusOrderedSet:(nullable NSOrderedSet<ObjectType> *)other;
- (void)intersectOrderedSet:(nullable NSOrderedSet<ObjectType> *)other;
@end

NS_ASSUME_NONNULL_END
#endif
#endif
