// An ordered set is an array and a set that hold the same objects.
#include "Arrays.h"
#include "Sets.h"

@interface NSOrderedSet () {
  @package
    NSMutableArray *_array;
    NSMutableSet *_set;
}
@end

static inline Table *table_of(NSOrderedSet *self) {
    return &self->_set->_table;
}

static inline void add(NSOrderedSet *self, id object) {
    if (!add_if_absent(table_of(self), object)) return;
    list_append(&self->_array->_list, object);
    self->_array->_mutations++;
}

static void add_all(NSOrderedSet *self, id<NSFastEnumeration> objects) {
    for (id object in objects) add(self, object);
}

@implementation NSOrderedSet

+ (instancetype)allocWithZone:(NSZone *)zone {
    NSOrderedSet *set = [super allocWithZone:zone];
    if (!set) return nil;
    set->_array = [NSMutableArray new];
    set->_set = [NSMutableSet new];
    return set;
}

- (void)dealloc {
    [_set release];
    [_array release];
    [super dealloc];
}

#pragma mark Making

static id initialize_from_list(NSOrderedSet *self, const List *list) {
    return [self initWithObjects:list_objects(list) count:list->count];
}

static id initialize_from(NSOrderedSet *self, id<NSFastEnumeration> collection) {
    SCOPED id unfinished = self;
    table_reserve(table_of(self), [(id)collection count]);
    add_all(self, collection);
    unfinished = nil;
    return self;
}

- (instancetype)initWithObjects:(const id[])objects count:(NSUInteger)count {
    require_objects(self, _cmd, objects, count, "object");
    for (NSUInteger i = 0; i < count; i++) add(self, objects[i]);
    return self;
}

- (instancetype)initWithObject:(id)object {
    return [self initWithObjects:&object count:1];
}

- (instancetype)initWithObjects:(id)first, ... {
    LIST_OF_ARGUMENTS(objects, first);
    return initialize_from_list(self, &objects);
}

- (instancetype)initWithArray:(NSArray *)array {
    return initialize_from(self, array);
}

- (instancetype)initWithSet:(NSSet *)set {
    return initialize_from(self, set);
}

- (instancetype)initWithOrderedSet:(NSOrderedSet *)other {
    if (!other) return self;
    table_copy(table_of(self), &[other set]->_table);
    [_array setArray:[other array]];
    return self;
}

+ (instancetype)orderedSet {
    return [[self new] autorelease];
}

+ (instancetype)orderedSetWithObject:(id)object {
    return [[[self alloc] initWithObject:object] autorelease];
}

+ (instancetype)orderedSetWithObjects:(id)first, ... {
    LIST_OF_ARGUMENTS(objects, first);
    return [initialize_from_list([self alloc], &objects) autorelease];
}

+ (instancetype)orderedSetWithObjects:(const id[])objects count:(NSUInteger)count {
    return [[[self alloc] initWithObjects:objects count:count] autorelease];
}

+ (instancetype)orderedSetWithArray:(NSArray *)array {
    return [[[self alloc] initWithArray:array] autorelease];
}

+ (instancetype)orderedSetWithSet:(NSSet *)set {
    return [[[self alloc] initWithSet:set] autorelease];
}

+ (instancetype)orderedSetWithOrderedSet:(NSOrderedSet *)other {
    return [[[self alloc] initWithOrderedSet:other] autorelease];
}

- (id)copyWithZone:(NSZone *)zone {
    if (object_getClass(self) == [NSOrderedSet class]) return [self retain];
    return [[NSOrderedSet allocWithZone:zone] initWithOrderedSet:self];
}

- (id)mutableCopyWithZone:(NSZone *)zone {
    return [[NSMutableOrderedSet allocWithZone:zone] initWithOrderedSet:self];
}

#pragma mark Reading

- (NSArray *)array {
    return [[_array retain] autorelease];
}

- (NSSet *)set {
    return [[_set retain] autorelease];
}

- (NSOrderedSet *)reversedOrderedSet {
    return [NSOrderedSet orderedSetWithArray:[[_array reverseObjectEnumerator] allObjects]];
}

- (NSUInteger)count {
    return count_of(_array);
}

- (id)objectAtIndex:(NSUInteger)index {
    require_index(self, _cmd, index, count_of(_array));
    return object_at(_array, index);
}

- (id)objectAtIndexedSubscript:(NSUInteger)index {
    return [self objectAtIndex:index];
}

- (NSArray *)objectsAtIndexes:(NSIndexSet *)indexes {
    return [_array objectsAtIndexes:indexes];
}

- (id)firstObject {
    return [_array firstObject];
}

- (id)lastObject {
    return [_array lastObject];
}

- (void)getObjects:(id[])objects range:(NSRange)range {
    [_array getObjects:objects range:range];
}

- (BOOL)containsObject:(id)object {
    return table_find(table_of(self), object) != NULL;
}

- (NSUInteger)indexOfObject:(id)object {
    Entry *entry = table_find(table_of(self), object);
    if (!entry) return NSNotFound;
    // The two are in the same order for as long as objects have only been added at the end.
    NSUInteger place = (NSUInteger)(entry - table_of(self)->entries);
    if (place < count_of(_array) && object_at(_array, place) == entry->key) return place;
    return [_array indexOfObjectIdenticalTo:entry->key];
}

- (NSUInteger)indexOfObjectPassingTest:(BOOL (^)(id, NSUInteger, BOOL *))test {
    return [_array indexOfObjectPassingTest:test];
}

- (NSIndexSet *)indexesOfObjectsPassingTest:(BOOL (^)(id, NSUInteger, BOOL *))test {
    return [_array indexesOfObjectsPassingTest:test];
}

- (BOOL)intersectsSet:(NSSet *)set {
    return [_set intersectsSet:set];
}

- (BOOL)intersectsOrderedSet:(NSOrderedSet *)other {
    return [_set intersectsSet:[other set]];
}

- (BOOL)isSubsetOfSet:(NSSet *)set {
    return [_set isSubsetOfSet:set];
}

- (BOOL)isSubsetOfOrderedSet:(NSOrderedSet *)other {
    return [_set isSubsetOfSet:[other set]];
}

- (NSUInteger)hash {
    return [self count];
}

- (BOOL)isEqual:(id)object {
    return [self isEqualToOrderedSet:object];
}

- (BOOL)isEqualToOrderedSet:(NSOrderedSet *)other {
    return [other isKindOfClass:[NSOrderedSet class]] && [_array isEqualToArray:[other array]];
}

- (NSString *)description {
    return describe_collection(self);
}

- (NSArray *)sortedArrayUsingComparator:(NSComparator)comparator {
    return [_array sortedArrayUsingComparator:comparator];
}

#pragma mark Enumerating

- (NSUInteger)countByEnumeratingWithState:(NSFastEnumerationState *)state
                                  objects:(id[])buffer
                                    count:(NSUInteger)capacity {
    return [_array countByEnumeratingWithState:state objects:buffer count:capacity];
}

- (NSEnumerator *)objectEnumerator {
    return [_array objectEnumerator];
}

- (NSEnumerator *)reverseObjectEnumerator {
    return [_array reverseObjectEnumerator];
}

- (void)enumerateObjectsUsingBlock:(void (^)(id, NSUInteger, BOOL *))block {
    [_array enumerateObjectsUsingBlock:block];
}

- (void)enumerateObjectsWithOptions:(NSEnumerationOptions)options
                         usingBlock:(void (^)(id, NSUInteger, BOOL *))block {
    [_array enumerateObjectsWithOptions:options usingBlock:block];
}

@end

// An object leaves the set first. So it dies, and may lead back here, only when both are whole.
@implementation NSMutableOrderedSet

+ (instancetype)orderedSetWithCapacity:(NSUInteger)capacity {
    return [[[self alloc] initWithCapacity:capacity] autorelease];
}

/// The capacity is only a hint, and growing is cheap without it.
- (instancetype)initWithCapacity:(__unused NSUInteger)capacity {
    return [super init];
}

- (void)addObject:(id)object {
    REQUIRE_NONNULL(object);
    add(self, object);
}

- (void)addObjectsFromArray:(NSArray *)array {
    add_all(self, array);
}

- (void)unionSet:(NSSet *)set {
    add_all(self, set);
}

- (void)unionOrderedSet:(NSOrderedSet *)other {
    add_all(self, other);
}

- (void)insertObject:(id)object atIndex:(NSUInteger)index {
    REQUIRE_NONNULL(object);
    if (index != [self count]) require_index(self, _cmd, index, [self count]);
    if (add_if_absent(table_of(self), object)) [_array insertObject:object atIndex:index];
}

- (void)replaceObjectAtIndex:(NSUInteger)index withObject:(id)object {
    REQUIRE_NONNULL(object);
    id replaced = [self objectAtIndex:index], equal = [_set member:object];
    if (equal && equal != replaced) return;
    [_set removeObject:replaced];
    [_set addObject:object];
    [_array replaceObjectAtIndex:index withObject:object];
}

- (void)setObject:(id)object atIndex:(NSUInteger)index {
    if (index == [self count]) return [self addObject:object];
    [self replaceObjectAtIndex:index withObject:object];
}

- (void)setObject:(id)object atIndexedSubscript:(NSUInteger)index {
    [self setObject:object atIndex:index];
}

- (void)exchangeObjectAtIndex:(NSUInteger)first withObjectAtIndex:(NSUInteger)second {
    [_array exchangeObjectAtIndex:first withObjectAtIndex:second];
}

- (void)moveObjectsAtIndexes:(NSIndexSet *)indexes toIndex:(NSUInteger)index {
    NSArray *moved = [_array objectsAtIndexes:indexes];
    require_range(self, _cmd, NSMakeRange(index, [moved count]), "count", [self count]);
    [_array removeObjectsAtIndexes:indexes];
    [_array replaceObjectsInRange:NSMakeRange(index, 0) withObjectsFromArray:moved];
}

- (void)sortUsingComparator:(NSComparator)comparator {
    [_array sortUsingComparator:comparator];
}

- (void)removeObjectAtIndex:(NSUInteger)index {
    table_remove(table_of(self), [self objectAtIndex:index]);
    [_array removeObjectAtIndex:index];
}

- (void)removeObject:(id)object {
    NSUInteger index = [self indexOfObject:object];
    if (index != NSNotFound) [self removeObjectAtIndex:index];
}

- (void)removeObjectsAtIndexes:(NSIndexSet *)indexes {
    [_array enumerateObjectsAtIndexes:indexes
                              options:NSEnumerationReverse
                           usingBlock:^(id object, __unused NSUInteger index, __unused BOOL *stop) {
        table_remove(table_of(self), object);
    }];
    [_array removeObjectsAtIndexes:indexes];
}

- (void)removeObjectsInRange:(NSRange)range {
    [self removeObjectsAtIndexes:[NSIndexSet indexSetWithIndexesInRange:range]];
}

- (void)removeAllObjects {
    [_set removeAllObjects];
    [_array removeAllObjects];
}

static void remove_where(NSMutableOrderedSet *self, NSSet *set, bool is_member) {
    [self removeObjectsAtIndexes:[self indexesOfObjectsPassingTest:^BOOL(
                                           id object, __unused NSUInteger index, __unused BOOL *stop) {
        return !![set containsObject:object] == is_member;
    }]];
}

- (void)removeObjectsInArray:(NSArray *)array {
    remove_where(self, [NSSet setWithArray:array], true);
}

- (void)minusSet:(NSSet *)set {
    remove_where(self, set, true);
}

- (void)minusOrderedSet:(NSOrderedSet *)other {
    remove_where(self, [other set], true);
}

- (void)intersectSet:(NSSet *)set {
    remove_where(self, set, false);
}

- (void)intersectOrderedSet:(NSOrderedSet *)other {
    remove_where(self, [other set], false);
}

@end
