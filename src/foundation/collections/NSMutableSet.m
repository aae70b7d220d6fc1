#include "List.h"
#include "Sets.h"

@implementation NSMutableSet

+ (instancetype)setWithCapacity:(NSUInteger)capacity {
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

- (void)addObject:(id)object {
    REQUIRE_NONNULL(object);
    add_if_absent(&_table, object);
}

- (void)removeObject:(id)object {
    REQUIRE_NONNULL(object);
    table_remove(&_table, object);
}

#pragma mark The rest

- (void)addObjectsFromArray:(NSArray *)array {
    for (id object in array) [self addObject:object];
}

- (void)unionSet:(NSSet *)other {
    for (id object in other) [self addObject:object];
}

// Each of these lists the objects first, since the other set may be this one, or be owned by it.

static void remove_listed(NSMutableSet *self, const List *list) {
    for (size_t i = list->count; i-- > 0;) [self removeObject:list_objects(list)[i]];
}

- (void)minusSet:(NSSet *)other {
    LOCAL_LIST(unwanted);
    list_append_all(&unwanted, other);
    remove_listed(self, &unwanted);
}

- (void)intersectSet:(NSSet *)other {
    LOCAL_LIST(unwanted);
    for (id object in self) {
        if (![other containsObject:object]) list_append(&unwanted, object);
    }
    remove_listed(self, &unwanted);
}

- (void)setSet:(NSSet *)other {
    LOCAL_LIST(wanted);
    list_append_all(&wanted, other);
    [self removeAllObjects];
    for (size_t i = 0; i < wanted.count; i++) [self addObject:list_objects(&wanted)[i]];
}

- (void)removeAllObjects {
    if (_isPlain) {
        table_clear(&_table);
    } else {
        [self minusSet:self];
    }
}

@end
