// Elements that count themselves, and collections that keep their contents in another. Without ARC.
#pragma once

#import <Foundation/Foundation.h>

static long live_items;

/// Items with the same number are equal. Their hashes often collide.
@interface Item : NSObject <NSCopying>
@property(nonatomic) int number;
@property(nonatomic, copy) void (^onDealloc)(void);
@end

@implementation Item
+ (Item *)numbered:(int)number {
    Item *item = [self new];
    item.number = number;
    live_items++;
    return [item autorelease];
}
- (void)dealloc {
    live_items--;
    if (_onDealloc) _onDealloc();
    [_onDealloc release];
    [super dealloc];
}
- (NSUInteger)hash {
    return (NSUInteger)_number / 3 << (_number % 2 * 32);
}
- (BOOL)isEqual:(id)other {
    return [other isKindOfClass:[Item class]] && [(Item *)other number] == _number;
}
- (id)copyWithZone:(NSZone *)zone {
    (void)zone;
    return [self retain];
}
@end

#define WRAPPER(Wrapper, Wrapped)                             \
    @interface Wrapper : Wrapped {                            \
        Wrapped *_inner;                                      \
    }                                                         \
    @end                                                      \
    @implementation Wrapper                                   \
    -(instancetype)init {                                     \
        _inner = [Wrapped new];                               \
        return [super init];                                  \
    }                                                         \
    -(instancetype)initWithCapacity:(NSUInteger)capacity {    \
        _inner = [[Wrapped alloc] initWithCapacity:capacity]; \
        return [super init];                                  \
    }                                                         \
    -(void)dealloc {                                          \
        [_inner release];                                     \
        [super dealloc];                                      \
    }                                                         \
    -(NSUInteger)count {                                      \
        return _inner.count;                                  \
    }

WRAPPER(WrappedArray, NSMutableArray)
- (id)objectAtIndex:(NSUInteger)index {
    return _inner[index];
}
- (void)insertObject:(id)object atIndex:(NSUInteger)index {
    [_inner insertObject:object atIndex:index];
}
- (void)removeObjectAtIndex:(NSUInteger)index {
    [_inner removeObjectAtIndex:index];
}
- (void)replaceObjectAtIndex:(NSUInteger)index withObject:(id)object {
    _inner[index] = object;
}
@end

WRAPPER(WrappedDictionary, NSMutableDictionary)
- (id)objectForKey:(id)key {
    return _inner[key];
}
- (NSEnumerator *)keyEnumerator {
    return _inner.keyEnumerator;
}
- (void)setObject:(id)object forKey:(id)key {
    _inner[key] = object;
}
- (void)removeObjectForKey:(id)key {
    [_inner removeObjectForKey:key];
}
@end

WRAPPER(WrappedSet, NSMutableSet)
- (id)member:(id)object {
    return [_inner member:object];
}
- (NSEnumerator *)objectEnumerator {
    return _inner.objectEnumerator;
}
- (void)addObject:(id)object {
    [_inner addObject:object];
}
- (void)removeObject:(id)object {
    [_inner removeObject:object];
}
@end
