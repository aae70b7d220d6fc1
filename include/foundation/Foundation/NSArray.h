// Ordered collections.
#ifndef ARCRT_FOUNDATION_NSARRAY_H
#define ARCRT_FOUNDATION_NSARRAY_H

#include "NSEnumerator.h"
#include "NSRange.h"

#ifdef __OBJC__
NS_ASSUME_NONNULL_BEGIN

/// Every sort is stable and stays on the calling thread, whichever of these it is given.
typedef NS_OPTIONS(NSUInteger, NSSortOptions) { NSSortConcurrent = 1, NSSortStable = 16 };

/// Objects in order, none of them nil. A subclass may supply its own by overriding `count` and
/// `objectAtIndex:`.
@interface NSArray<__covariant ObjectType>
    : NSObject <NSCopying, NSMutableCopying, NSFastEnumeration>
+ (instancetype)array;
+ (instancetype)arrayWithObject:(ObjectType)object;
+ (instancetype)arrayWithObjects:(nullable ObjectType)first, ... NS_REQUIRES_NIL_TERMINATION;
+ (instancetype)arrayWithObjects:(const ObjectType _Nonnull[_Nullable])objects
                           count:(NSUInteger)count;
+ (instancetype)arrayWithArray:(nullable NSArray<ObjectType> *)array;
- (instancetype)init NS_DESIGNATED_INITIALIZER;
- (instancetype)initWithObjects:(nullable ObjectType)first, ... NS_REQUIRES_NIL_TERMINATION;
- (instancetype)initWithObjects:(const ObjectType _Nonnull[_Nullable])objects
                          count:(NSUInteger)count NS_DESIGNATED_INITIALIZER;
- (instancetype)initWithArray:(nullable NSArray<ObjectType> *)array;
/// With `copiesItems`, holds the result of each object's `copyWithZone:`.
- (instancetype)initWithArray:(nullable NSArray<ObjectType> *)array copyItems:(BOOL)copiesItems;

@property(readonly) NSUInteger count;
- (ObjectType)objectAtIndex:(NSUInteger)index;
- (ObjectType)objectAtIndexedSubscript:(NSUInteger)index;
@property(nullable, nonatomic, readonly) ObjectType firstObject;
@property(nullable, nonatomic, readonly) ObjectType lastObject;
- (void)getObjects:(ObjectType __unsafe_unretained _Nonnull[_Nonnull])objects;
- (void)getObjects:(ObjectType __unsafe_unretained _Nonnull[_Nonnull])objects range:(NSRange)range;
- (BOOL)isEqualToArray:(nullable NSArray<ObjectType> *)other;

- (BOOL)containsObject:(nullable ObjectType)object;
/// These give the lowest index, or NSNotFound.
- (NSUInteger)indexOfObject:(nullable ObjectType)object;
- (NSUInteger)indexOfObject:(nullable ObjectType)object inRange:(NSRange)range;
- (NSUInteger)indexOfObjectIdenticalTo:(nullable ObjectType)object;
- (NSUInteger)indexOfObjectPassingTest:
    (BOOL (^)(ObjectType object, NSUInteger index, BOOL *stop))test;
/// Going backwards, this gives the highest.
- (NSUInteger)indexOfObjectWithOptions:(NSEnumerationOptions)options
                           passingTest:(BOOL (^)(ObjectType object, NSUInteger i, BOOL *stop))test;
@end

@interface NSArray<ObjectType> (Enumerating)
- (NSEnumerator<ObjectType> *)objectEnumerator;
- (NSEnumerator<ObjectType> *)reverseObjectEnumerator;
- (void)enumerateObjectsUsingBlock:(void (^)(ObjectType object, NSUInteger index, BOOL *stop))block;
- (void)enumerateObjectsWithOptions:(NSEnumerationOptions)options
                         usingBlock:(void (^)(ObjectType object, NSUInteger i, BOOL *stop))block;
- (void)makeObjectsPerformSelector:(SEL)selector;
- (void)makeObjectsPerformSelector:(SEL)selector withObject:(nullable id)argument;
@end

@interface NSArray<ObjectType> (Deriving)
- (NSArray<ObjectType> *)arrayByAddingObject:(ObjectType)object;
- (NSArray<ObjectType> *)arrayByAddingObjectsFromArray:(nullable NSArray<ObjectType> *)other;
- (NSArray<ObjectType> *)subarrayWithRange:(NSRange)range;
/// Joins the objects' descriptions.
- (NSString *)componentsJoinedByString:(NSString *)separator;
/// Every sort is stable: objects that compare the same keep their order.
- (NSArray<ObjectType> *)sortedArrayUsingSelector:(SEL)selector;
- (NSArray<ObjectType> *)sortedArrayUsingComparator:(NSComparator)comparator;
- (NSArray<ObjectType> *)sortedArrayWithOptions:(NSSortOptions)options
                                usingComparator:(NSComparator)comparator;
- (NSArray<ObjectType> *)sortedArrayUsingFunction:(NSInteger (*)(id, id, void *_Nullable))function
                                          context:(nullable void *)context;
@end

/// A subclass with contents of its own also overrides the first three methods.
@interface NSMutableArray<ObjectType> : NSArray<ObjectType>
- (void)insertObject:(ObjectType)object atIndex:(NSUInteger)index;
- (void)removeObjectAtIndex:(NSUInteger)index;
- (void)replaceObjectAtIndex:(NSUInteger)index withObject:(ObjectType)object;

+ (instancetype)arrayWithCapacity:(NSUInteger)capacity;
- (instancetype)init NS_DESIGNATED_INITIALIZER;
- (instancetype)initWithCapacity:(NSUInteger)capacity NS_DESIGNATED_INITIALIZER;

- (void)addObject:(ObjectType)object;
- (void)addObjectsFromArray:(nullable NSArray<ObjectType> *)other;
/// An index equal to the count adds the object.
- (void)setObject:(ObjectType)object atIndexedSubscript:(NSUInteger)index;
- (void)exchangeObjectAtIndex:(NSUInteger)first withObjectAtIndex:(NSUInteger)second;
- (void)replaceObjectsInRange:(NSRange)range
         withObjectsFromArray:(nullable NSArray<ObjectType> *)other;
- (void)setArray:(nullable NSArray<ObjectType> *)other;

/// Does nothing to an empty array.
- (void)removeLastObject;
- (void)removeObjectsInRange:(NSRange)range;
- (void)removeAllObjects;
/// These remove every match.
- (void)removeObject:(nullable ObjectType)object;
- (void)removeObjectIdenticalTo:(nullable ObjectType)object;
- (void)removeObjectsInArray:(nullable NSArray<ObjectType> *)other;

- (void)sortUsingSelector:(SEL)selector;
- (void)sortUsingComparator:(NSComparator)comparator;
- (void)sortWithOptions:(NSSortOptions)options usingComparator:(NSComparator)comparator;
- (void)sortUsingFunction:(NSInteger (*)(id, id, void *_Nullable))function
                  context:(nullable void *)context;
@end

NS_ASSUME_NONNULL_END
#endif
#endif
