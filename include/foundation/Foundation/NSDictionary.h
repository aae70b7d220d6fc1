// Collections that find objects by key.
#ifndef ARCRT_FOUNDATION_NSDICTIONARY_H
#define ARCRT_FOUNDATION_NSDICTIONARY_H

#include "NSSet.h"

#ifdef __OBJC__
NS_ASSUME_NONNULL_BEGIN

/// Objects under keys, which it copies and compares by `hash` and `isEqual:`. A subclass may supply
/// its own contents by overriding `count`, `objectForKey:` and `keyEnumerator`.
@interface NSDictionary<__covariant KeyType, __covariant ObjectType>
    : NSObject <NSCopying, NSMutableCopying, NSFastEnumeration>
+ (instancetype)dictionary;
+ (instancetype)dictionaryWithObject:(ObjectType)object forKey:(KeyType<NSCopying>)key;
+ (instancetype)dictionaryWithObjectsAndKeys:(nullable id)first, ... NS_REQUIRES_NIL_TERMINATION;
+ (instancetype)dictionaryWithObjects:(NSArray<ObjectType> *)objects
                              forKeys:(NSArray<KeyType> *)keys;
+ (instancetype)dictionaryWithObjects:(const ObjectType _Nonnull[_Nullable])objects
                              forKeys:(const KeyType<NSCopying> _Nonnull[_Nullable])keys
                                count:(NSUInteger)count;
+ (instancetype)dictionaryWithDictionary:(nullable NSDictionary<KeyType, ObjectType> *)other;
- (instancetype)init NS_DESIGNATED_INITIALIZER;
- (instancetype)initWithObjectsAndKeys:(nullable id)first, ... NS_REQUIRES_NIL_TERMINATION;
- (instancetype)initWithObjects:(NSArray<ObjectType> *)objects forKeys:(NSArray<KeyType> *)keys;
- (instancetype)initWithObjects:(const ObjectType _Nonnull[_Nullable])objects
                        forKeys:(const KeyType<NSCopying> _Nonnull[_Nullable])keys
                          count:(NSUInteger)count NS_DESIGNATED_INITIALIZER;
- (instancetype)initWithDictionary:(nullable NSDictionary<KeyType, ObjectType> *)other;
/// With `copiesItems`, holds the result of each value's `copyWithZone:`.
- (instancetype)initWithDictionary:(nullable NSDictionary<KeyType, ObjectType> *)other
                         copyItems:(BOOL)copiesItems;

@property(readonly) NSUInteger count;
- (nullable ObjectType)objectForKey:(nullable KeyType)key;
- (nullable ObjectType)objectForKeyedSubscript:(nullable KeyType)key;
/// As `objectForKey:`. Failing that, `@count`, `@allKeys` and the like ask the dictionary itself.
- (nullable ObjectType)valueForKey:(NSString *)key;
/// Either array may be NULL. Without a count, each must have room for every entry.
- (void)getObjects:(ObjectType __unsafe_unretained _Nonnull[_Nullable])objects
           andKeys:(KeyType __unsafe_unretained _Nonnull[_Nullable])keys;
- (void)getObjects:(ObjectType __unsafe_unretained _Nonnull[_Nullable])objects
           andKeys:(KeyType __unsafe_unretained _Nonnull[_Nullable])keys
             count:(NSUInteger)capacity;
- (BOOL)isEqualToDictionary:(nullable NSDictionary<KeyType, ObjectType> *)other;

- (NSEnumerator<KeyType> *)keyEnumerator;
- (NSEnumerator<ObjectType> *)objectEnumerator;
/// The block may replace values, and remove the key that it was given.
- (void)enumerateKeysAndObjectsUsingBlock:
    (void (^)(KeyType key, ObjectType object, BOOL *stop))block;
/// The options change nothing, as a dictionary has no order.
- (void)enumerateKeysAndObjectsWithOptions:(NSEnumerationOptions)options
                                usingBlock:(void (^)(KeyType, ObjectType, BOOL *stop))block;
@end

@interface NSDictionary<KeyType, ObjectType> (Deriving)
- (NSArray<ObjectType> *)objectsForKeys:(NSArray<KeyType> *)keys notFoundMarker:(ObjectType)marker;
@property(readonly, copy) NSArray<KeyType> *allKeys;
@property(readonly, copy) NSArray<ObjectType> *allValues;
- (NSArray<KeyType> *)allKeysForObject:(ObjectType)object;
- (NSArray<KeyType> *)keysSortedByValueUsingSelector:(SEL)selector;
- (NSArray<KeyType> *)keysSortedByValueUsingComparator:(NSComparator)comparator;
- (NSSet<KeyType> *)keysOfEntriesPassingTest:
    (BOOL (^)(KeyType key, ObjectType object, BOOL *stop))test;
@end

/// A subclass with contents of its own also overrides the first two methods.
@interface NSMutableDictionary<KeyType, ObjectType> : NSDictionary<KeyType, ObjectType>
- (void)setObject:(ObjectType)object forKey:(KeyType<NSCopying>)key;
- (void)removeObjectForKey:(KeyType)key;

+ (instancetype)dictionaryWithCapacity:(NSUInteger)capacity;
- (instancetype)init NS_DESIGNATED_INITIALIZER;
- (instancetype)initWithCapacity:(NSUInteger)capacity NS_DESIGNATED_INITIALIZER;

/// With these two, a nil object removes the key.
- (void)setObject:(nullable ObjectType)object forKeyedSubscript:(KeyType<NSCopying>)key;
- (void)setValue:(nullable ObjectType)object forKey:(NSString *)key;
- (void)addEntriesFromDictionary:(nullable NSDictionary<KeyType, ObjectType> *)other;
- (void)setDictionary:(nullable NSDictionary<KeyType, ObjectType> *)other;
- (void)removeObjectsForKeys:(nullable NSArray<KeyType> *)keys;
- (void)removeAllObjects;
@end

NS_ASSUME_NONNULL_END
#endif
#endif
