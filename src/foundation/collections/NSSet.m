#include "Arrays.h"
#include "Sets.h"

static Class set_class, mutable_set_class;

@implementation NSSet

+ (void)initialize {
    if (self != [NSSet class]) return;
    set_class = self;
    // By name, since a message would wait for a thread that is initialising the subclass.
    mutable_set_class = (Class)objc_getRequiredClass("NSMutableSet");
}

- (void)dealloc {
    table_clear(&_table);
    [super dealloc];
}

#pragma mark Making

/// Unlike `isKindOfClass:`, which a proxy passes on, this shows that the ivars can be read.
static bool is_plain(id object) {
    Class class = object_getClass(object);
    return class == set_class || class == mutable_set_class;
}

/// Sends nothing, so that a subclass's initialisers can call any of those here.
static bool set_up(NSSet *self) {
    return self->_isPlain = is_plain(self);
}

static id initialize_from_list(NSSet *self, const List *list) {
    return [self initWithObjects:list_objects(list) count:list->count];
}

- (instancetype)init {
    set_up(self);
    return self;
}

- (instancetype)initWithObjects:(const id[])objects count:(NSUInteger)count {
    require_objects(self, _cmd, objects, count, "object");
    if (set_up(self) || ![self isKindOfClass:mutable_set_class]) {
        for (NSUInteger i = 0; i < count; i++) add_if_absent(&_table, objects[i]);
    } else {
        self = [(NSMutableSet *)self initWithCapacity:count];
        for (NSUInteger i = 0; i < count; i++) [(NSMutableSet *)self addObject:objects[i]];
    }
    return self;
}

- (instancetype)initWithObjects:(id)first, ... {
    LIST_OF_ARGUMENTS(objects, first);
    return initialize_from_list(self, &objects);
}

- (instancetype)initWithArray:(NSArray *)array {
    LOCAL_LIST(objects);
    list_append_all(&objects, array);
    return initialize_from_list(self, &objects);
}

- (instancetype)initWithSet:(NSSet *)other {
    return [self initWithSet:other copyItems:NO];
}

- (instancetype)initWithSet:(NSSet *)other copyItems:(BOOL)copiesItems {
    if (!copiesItems && set_up(self) && is_plain(other)) {
        table_copy(&_table, &other->_table);
        return self;
    }
    LOCAL_LIST(objects);
    SCOPED id unfinished = self;
    for (id object in other) {
        id item = copiesItems ? [object copyWithZone:NULL] : [object retain];
        list_append_retained(&objects, item);
    }
    unfinished = nil;
    return initialize_from_list(self, &objects);
}

+ (instancetype)set {
    return [[[self alloc] init] autorelease];
}

+ (instancetype)setWithObject:(id)object {
    return [self setWithObjects:&object count:1];
}

+ (instancetype)setWithObjects:(const id[])objects count:(NSUInteger)count {
    return [[[self alloc] initWithObjects:objects count:count] autorelease];
}

+ (instancetype)setWithObjects:(id)first, ... {
    LIST_OF_ARGUMENTS(objects, first);
    return [initialize_from_list([self alloc], &objects) autorelease];
}

+ (instancetype)setWithArray:(NSArray *)array {
    return [[[self alloc] initWithArray:array] autorelease];
}

+ (instancetype)setWithSet:(NSSet *)other {
    return [[[self alloc] initWithSet:other] autorelease];
}

- (id)copyWithZone:(NSZone *)zone {
    if (object_getClass(self) == set_class) return [self retain];
    return [[NSSet allocWithZone:zone] initWithSet:self];
}

- (id)mutableCopyWithZone:(NSZone *)zone {
    return [[NSMutableSet allocWithZone:zone] initWithSet:self];
}

#pragma mark What a subclass may override

- (NSUInteger)count {
    return _table.count;
}

- (id)member:(id)object {
    Entry *entry = table_find(&_table, object);
    return entry ? entry->key : nil;
}

- (NSEnumerator *)objectEnumerator {
    return table_key_enumerator(&_table, self);
}

#pragma mark Reading

- (BOOL)containsObject:(id)object {
    return (_isPlain ? (void *)table_find(&_table, object) : [self member:object]) != NULL;
}

/// The last, which is the cheapest to remove.
- (id)anyObject {
    if (!_isPlain) return [[self objectEnumerator] nextObject];
    return _table.count ? _table.entries[_table.count - 1].key : nil;
}

- (NSArray *)allObjects {
    LOCAL_LIST(objects);
    list_append_all(&objects, self);
    return array_from_list(&objects);
}

- (BOOL)intersectsSet:(NSSet *)other {
    bool is_smaller = [self count] < [other count];
    for (id object in is_smaller ? self : other) {
        if ([is_smaller ? other : self containsObject:object]) return YES;
    }
    return NO;
}

- (BOOL)isSubsetOfSet:(NSSet *)other {
    for (id object in self) {
        if (![other containsObject:object]) return NO;
    }
    return YES;
}

- (NSUInteger)hash {
    return [self count];
}

- (BOOL)isEqual:(id)object {
    return [self isEqualToSet:object];
}

- (BOOL)isEqualToSet:(NSSet *)other {
    if (other == self) return YES;
    if (![other isKindOfClass:set_class] || [other count] != [self count]) return NO;
    GUARD_NESTING;
    return [self isSubsetOfSet:other];
}

- (NSString *)description {
    return describe_collection(self);
}

#pragma mark Enumerating

- (NSUInteger)countByEnumeratingWithState:(NSFastEnumerationState *)state
                                  objects:(id[])buffer
                                    count:(NSUInteger)capacity {
    if (_isPlain) return table_enumerate(&_table, state, buffer, capacity);
    state->mutationsPtr = &_table.mutations;
    return enumerate_by_selector(self, @selector(objectEnumerator), state, buffer, capacity);
}

- (void)enumerateObjectsUsingBlock:(void (^)(id, BOOL *))block {
    REQUIRE_NONNULL(block);
    if (_isPlain) {
        return table_walk(&_table, self, ^(id object, __unused id none, BOOL *stop) {
            block(object, stop);
        });
    }
    LOCAL_LIST(objects);
    list_append_all(&objects, self);
    BOOL stop = NO;
    for (size_t i = 0; i < objects.count && !stop; i++) block(list_objects(&objects)[i], &stop);
}

- (void)makeObjectsPerformSelector:(SEL)selector {
    for (id object in self) [object performSelector:selector];
}

- (void)makeObjectsPerformSelector:(SEL)selector withObject:(id)argument {
    for (id object in self) [object performSelector:selector withObject:argument];
}

#pragma mark Deriving

static NSSet *set_by_adding(NSSet *self, id<NSFastEnumeration> objects) {
    NSSet *set = [NSSet setWithSet:self];
    for (id object in objects) add_if_absent(&set->_table, object);
    return set;
}

- (NSSet *)setByAddingObject:(id)object {
    REQUIRE_NONNULL(object);
    return set_by_adding(self, [NSArray arrayWithObject:object]);
}

- (NSSet *)setByAddingObjectsFromSet:(NSSet *)other {
    return set_by_adding(self, other);
}

- (NSSet *)setByAddingObjectsFromArray:(NSArray *)other {
    return set_by_adding(self, other);
}

- (NSSet *)objectsPassingTest:(BOOL (^)(id, BOOL *))test {
    REQUIRE_NONNULL(test);
    NSSet *passed = [NSSet set];
    [self enumerateObjectsUsingBlock:^(id object, BOOL *stop) {
        if (test(object, stop)) add_if_absent(&passed->_table, object);
    }];
    return passed;
}

@end
