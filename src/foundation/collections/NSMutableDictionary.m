#include "Dictionaries.h"
#include "List.h"

@implementation NSMutableDictionary

+ (instancetype)dictionaryWithCapacity:(NSUInteger)capacity {
    return [[[self alloc] initWithCapacity:capacity] autorelease];
}

- (instancetype)init {
    return [super init];
}

/// The capacity is only a hint, and growing is cheap without it.
- (instancetype)initWithCapacity:(NSUInteger)capacity {
    (void)capacity;
    return [super init];
}

#pragma mark What a subclass may override

- (void)setObject:(id)object forKey:(id<NSCopying>)key {
    REQUIRE_NONNULL(key);
    REQUIRE_NONNULL(object);
    store_entry(self, _cmd, key, object);
}

- (void)removeObjectForKey:(id)key {
    REQUIRE_NONNULL(key);
    table_remove(&_table, key);
}

#pragma mark The rest

- (void)setObject:(id)object forKeyedSubscript:(id<NSCopying>)key {
    if (object) {
        [self setObject:object forKey:key];
    } else {
        [self removeObjectForKey:key];
    }
}

- (void)setValue:(id)object forKey:(NSString *)key {
    [self setObject:object forKeyedSubscript:key];
}

- (void)addEntriesFromDictionary:(NSDictionary *)other {
    if (other == self) return;
    // Its only owner may be an entry that it replaces.
    SCOPED id held = [other retain];
    [held enumerateKeysAndObjectsUsingBlock:^(id key, id object, BOOL *stop) {
        (void)stop;
        [self setObject:object forKey:key];
    }];
}

- (void)setDictionary:(NSDictionary *)other {
    // This dictionary may be the other one, or its only owner.
    SCOPED id entries = [other copy];
    [self removeAllObjects];
    [self addEntriesFromDictionary:entries];
}

- (void)removeObjectsForKeys:(NSArray *)keys {
    LOCAL_LIST(held);
    list_append_all(&held, keys);
    for (size_t i = 0; i < held.count; i++) [self removeObjectForKey:list_objects(&held)[i]];
}

- (void)removeAllObjects {
    if (_isPlain) {
        table_clear(&_table);
    } else {
        [self removeObjectsForKeys:[self allKeys]];
    }
}

@end
