// Sets of indexes, and the methods of arrays that take or give one.
#ifndef ARCRT_FOUNDATION_NSINDEXSET_H
#define ARCRT_FOUNDATION_NSINDEXSET_H

#include "NSArray.h"

#ifdef __OBJC__
NS_ASSUME_NONNULL_BEGIN

/// Numbers below NSNotFound, kept as ranges. A method that finds no index gives NSNotFound.
@interface NSIndexSet : NSObject <NSCopying, NSMutableCopying>
+ (instancetype)indexSet;
+ (instancetype)indexSetWithIndex:(NSUInteger)index;
+ (instancetype)indexSetWithIndexesInRange:(NSRange)range;
- (instancetype)initWithIndex:(NSUInteger)index;
- (instancetype)initWithIndexesInRange:(NSRange)range NS_DESIGNATED_INITIALIZER;
- (instancetype)initWithIndexSet:(nullable NSIndexSet *)other NS_DESIGNATED_INITIALIZER;

@property(readonly) NSUInteger count;
@property(readonly) NSUInteger firstIndex;
@property(readonly) NSUInteger lastIndex;
- (NSUInteger)indexGreaterThanIndex:(NSUInteger)index;
- (NSUInteger)indexLessThanIndex:(NSUInteger)index;
- (NSUInteger)indexGreaterThanOrEqualToIndex:(NSUInteger)index;
- (NSUInteger)indexLessThanOrEqualToIndex:(NSUInteger)index;
/// Returns how many it wrote. It looks only within `range`, if given, and leaves the rest there.
- (NSUInteger)getIndexes:(NSUInteger *)indexes
                maxCount:(NSUInteger)capacity
            inIndexRange:(nullable NSRangePointer)range;

- (BOOL)isEqualToIndexSet:(nullable NSIndexSet *)other;
- (BOOL)containsIndex:(NSUInteger)index;
/// NO for an empty range.
- (BOOL)containsIndexesInRange:(NSRange)range;
- (BOOL)containsIndexes:(nullable NSIndexSet *)other;
- (BOOL)intersectsIndexesInRange:(NSRange)range;
- (NSUInteger)countOfIndexesInRange:(NSRange)range;

- (void)enumerateIndexesUsingBlock:(void (^)(NSUInteger index, BOOL *stop))block;
- (void)enumerateIndexesWithOptions:(NSEnumerationOptions)options
                         usingBlock:(void (^)(NSUInteger index, BOOL *stop))block;
- (void)enumerateIndexesInRange:(NSRange)range
                        options:(NSEnumerationOptions)options
                     usingBlock:(void (^)(NSUInteger index, BOOL *stop))block;
- (void)enumerateRangesUsingBlock:(void (^)(NSRange range, BOOL *stop))block;
- (NSUInteger)indexPassingTest:(BOOL (^)(NSUInteger index, BOOL *stop))test;
- (NSIndexSet *)indexesPassingTest:(BOOL (^)(NSUInteger index, BOOL *stop))test;
@end

@interface NSMutableIndexSet : NSIndexSet
- (void)addIndex:(NSUInteger)index;
- (void)addIndexesInRange:(NSRange)range;
- (void)addIndexes:(nullable NSIndexSet *)other;
- (void)removeIndex:(NSUInteger)index;
- (void)removeIndexesInRange:(NSRange)range;
- (void)removeIndexes:(nullable NSIndexSet *)other;
- (void)removeAllIndexes;
/// Moving down drops the indexes that are overrun, and those that would fall below 0.
- (void)shiftIndexesStartingAtIndex:(NSUInteger)index by:(NSInteger)distance;
@end

@interface NSArray<ObjectType> (Indexes)
- (NSArray<ObjectType> *)objectsAtIndexes:(NSIndexSet *)indexes;
- (NSIndexSet *)indexesOfObjectsPassingTest:
    (BOOL (^)(ObjectType object, NSUInteger index, BOOL *stop))test;
- (void)enumerateObjectsAtIndexes:(NSIndexSet *)indexes
                          options:(NSEnumerationOptions)options
                       usingBlock:(void (^)(ObjectType object, NSUInteger index, BOOL *stop))block;
@end

@interface NSMutableArray<ObjectType> (Indexes)
/// The indexes are those that the objects will have.
- (void)insertObjects:(NSArray<ObjectType> *)objects atIndexes:(NSIndexSet *)indexes;
- (void)removeObjectsAtIndexes:(NSIndexSet *)indexes;
- (void)replaceObjectsAtIndexes:(NSIndexSet *)indexes withObjects:(NSArray<ObjectType> *)objects;
@end

NS_ASSUME_NONNULL_END
#endif
#endif
