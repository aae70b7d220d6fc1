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

#define WRAPPER(Wrapper, Wrapped)      \
    @interface Wrapper : Wrapped {     \
        Wrapped *_inner;               \
    }                                  \
    @end                               \
    @implementation Wrapper            \
    -(Wrapped *)inner {                \
        return _inner ?: (_inner = [Wrapped new]); \
    }                                  \
    -(void)dealloc {                   \
        [_inner release];              \
        [super dealloc];               \
    }                                  \
    -(NSUInteger)count {               \
        return self.inner.count;       \
    }

WRAPPER(WrappedArray, NSMutableArray)
- (id)objectAtIndex:(NSUInteger)index {
    return self.inner[index];
}
- (void)insertObject:(id)object atIndex:(NSUInteger)index {
    [self.inner insertObject:object atIndex:index];
}
- (void)removeObjectAtIndex:(NSUInteger)index {
    [self.inner removeObjectAtIndex:index];
}
- (void)replaceObjectAtIndex:(NSUInteger)index withObject:(id)object {
    self.inner[index] = object;
}
@end

WRAPPER(WrappedDictionary, NSMutableDictionary)
- (id)objectForKey:(id)key {
    return self.inner[key];
}
- (NSEnumerator *)keyEnumerator {
    return self.inner.keyEnumerator;
}
- (void)setObject:(id)object forKey:(id)key {
    self.inner[key] = object;
}
- (void)removeObjectForKey:(id)key {
    [self.inner removeObjectForKey:key];
}
@end

WRAPPER(WrappedSet, NSMutableSet)
- (id)member:(id)object {
    return [self.inner member:object];
}
- (NSEnumerator *)objectEnumerator {
    return self.inner.objectEnumerator;
}
- (void)addObject:(id)object {
    [self.inner addObject:object];
}
- (void)removeObject:(id)object {
    [self.inner removeObject:object];
}
@end
