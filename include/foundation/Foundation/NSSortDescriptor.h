// Sorting by the values of keys.
#ifndef ARCRT_FOUNDATION_NSSORTDESCRIPTOR_H
#define ARCRT_FOUNDATION_NSSORTDESCRIPTOR_H

#include "NSOrderedSet.h"

#ifdef __OBJC__
NS_ASSUME_NONNULL_BEGIN

/// Orders objects by their values for a key path, or by themselves if that is nil. The values are
/// sent `compare:`, unless a selector or a comparator is given. nil is less than any value.
@interface NSSortDescriptor : NSObject <NSCopying>
+ (instancetype)sortDescriptorWithKey:(nullable NSString *)key ascending:(BOOL)ascending;
+ (instancetype)sortDescriptorWithKey:(nullable NSString *)key
                            ascending:(BOOL)ascending
                             selector:(nullable SEL)selector;
+ (instancetype)sortDescriptorWithKey:(nullable NSString *)key
                            ascending:(BOOL)ascending
                           comparator:(NSComparator)comparator;
- (instancetype)initWithKey:(nullable NSString *)key ascending:(BOOL)ascending;
- (instancetype)initWithKey:(nullable NSString *)key
                  ascending:(BOOL)ascending
                   selector:(nullable SEL)selector;
- (instancetype)initWithKey:(nullable NSString *)key
                  ascending:(BOOL)ascending
                 comparator:(NSComparator)comparator;

@property(nonatomic, nullable, readonly, copy) NSString *key;
@property(nonatomic, readonly) BOOL ascending;
@property(nonatomic, nullable, readonly) SEL selector;
@property(nonatomic, null_unspecified, readonly, copy) NSComparator comparator;
@property(readonly, strong) id reversedSortDescriptor;
- (NSComparisonResult)compareObject:(id)first toObject:(id)second;
@end

// Each descriptor decides only between objects that those before it find the same.

@interface NSArray<ObjectType> (SortDescriptors)
- (NSArray<ObjectType> *)sortedArrayUsingDescriptors:(NSArray<NSSortDescriptor *> *)descriptors;
@end

@interface NSMutableArray<ObjectType> (SortDescriptors)
- (void)sortUsingDescriptors:(NSArray<NSSortDescriptor *> *)descriptors;
@end

@interface NSSet<ObjectType> (SortDescriptors)
- (NSArray<ObjectType> *)sortedArrayUsingDescriptors:(NSArray<NSSortDescriptor *> *)descriptors;
@end

@interface NSOrderedSet<ObjectType> (SortDescriptors)
- (NSArray<ObjectType> *)sortedArrayUsingDescriptors:(NSArray<NSSortDescriptor *> *)descriptors;
@end

@interface NSMutableOrderedSet<ObjectType> (SortDescriptors)
- (void)sortUsingDescriptors:(NSArray<NSSortDescriptor *> *)descriptors;
@end

NS_ASSUME_NONNULL_END
#endif
#endif
