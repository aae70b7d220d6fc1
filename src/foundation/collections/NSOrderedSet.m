// An ordered set is an array, with a table that finds its objects.
#include "Arrays.h"
#include "Table.h"

@interface NSOrderedSet () {
  @package
    NSMutableArray *_array;
    /// Retains nothing, so that a cycle through the set is one cycle.
    Table _table;
}
@end

/// What `-set` gives.
@interface NSOrderedSetView : NSSet {
  @package
    NSOrderedSet *_owner;
}
@end

@implementation NSOrderedSetView

- (void)dealloc {
    [_owner release];
    [super dealloc];
}

- (NSUInteger)count {
    return [_owner count];
}

- (id)member:(id)object {
    Entry *entry = table_find(&_owner->_table, object);
    return entry ? entry->key : nil;
}

- (NSEnumerator *)objectEnumerator {
    return [_owner objectEnumerator];
}

@end

/// False if an equal object is there. Otherwise the caller must put this one in the array.
static inline bool admit(NSOrderedSet *self, id object) {
    uint32_t hash = table_hash(object);
    if (table_find_hashed(&self->_table, object, hash)) return false;
    table_add(&self->_table, object, nil, hash);
    return true;
}

/// For an object that is about to leave the array.
static void forget(NSOrderedSet *self, id object) {
    Table *table = &self->_table;
    Entry *entry = table_find(table, object);
    // The program may have changed the object's hash, and the table must not keep a dead one.
    if (!entry || entry->key != object) {
        for (entry = table->entries; entry->key != object;) entry++;
    }
    table_take(table, entry);
}

static void forget_all(NSOrderedSet *self) {
    Table *table = &self->_table;
    if (table->entries) explicit_bzero(table->entries, table->count * sizeof(Entry));
    free(table->entries);
    *table = (Table){0};
}

static inline void add(NSOrderedSet *self, id object) {
    if (!admit(self, object)) return;
    list_append(&self->_array->_list, object);
    self->_array->_mutations++;
}

static void add_all(NSOrderedSet *self, id<NSFastEnumeration> objects) {
    for (id object in objects) add(self, object);
}

@implementation NSOrderedSet

+ (instancetype)allocWithZone:(NSZone *)zone {
    NSOrderedSet *set = [super allocWithZone:zone];
    if (set) set->_array = [NSMutableArray new];
    return set;
}

- (void)dealloc {
    forget_all(self);
    [_array release];
    [super dealloc];
}

#pragma mark Making

static id initialize_from_list(NSOrderedSet *self, const List *list) {
    return [self initWithObjects:list_objects(list) count:list->count];
}

static id initialize_from(NSOrderedSet *self, id<NSFastEnumeration> collection) {
    SCOPED id unfinished = self;
    table_reserve(&self->_table, [(id)collection count]);
    add_all(self, collection);
    unfinished = nil;
    return self;
}

- (instancetype)init {
    return [super init];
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
    return initialize_from(self, other);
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
    NSOrderedSetView *view = [NSOrderedSetView new];
    view->_owner = [self retain];
    return [view autorelease];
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
    require_index(self, _cmd, index, count_of(_array));
    return object_at(_array, index);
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
    return table_find(&_table, object) != NULL;
}

- (NSUInteger)indexOfObject:(id)object {
    Entry *entry = table_find(&_table, object);
    if (!entry) return NSNotFound;
    // The two are in the same order for as long as objects have only been added at the end.
    NSUInteger place = (NSUInteger)(entry - _table.entries);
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
    return [[self set] intersectsSet:set];
}

- (BOOL)intersectsOrderedSet:(NSOrderedSet *)other {
    return [[self set] intersectsSet:[other set]];
}

- (BOOL)isSubsetOfSet:(NSSet *)set {
    return [[self set] isSubsetOfSet:set];
}

- (BOOL)isSubsetOfOrderedSet:(NSOrderedSet *)other {
    return [[self set] isSubsetOfSet:[other set]];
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

// An object leaves the table first. So it dies, and may lead back here, only when both are whole.
@implementation NSMutableOrderedSet

+ (instancetype)orderedSetWithCapacity:(NSUInteger)capacity {
    return [[[self alloc] initWithCapacity:capacity] autorelease];
}

- (instancetype)init {
    return [super init];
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
    if (admit(self, object)) [_array insertObject:object atIndex:index];
}

- (void)replaceObjectAtIndex:(NSUInteger)index withObject:(id)object {
    REQUIRE_NONNULL(object);
    id replaced = [self objectAtIndex:index];
    Entry *equal = table_find(&_table, object);
    if (equal && equal->key != replaced) return;
    forget(self, replaced);
    table_add(&_table, object, nil, table_hash(object));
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
    forget(self, [self objectAtIndex:index]);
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
        forget(self, object);
    }];
    [_array removeObjectsAtIndexes:indexes];
}

- (void)removeObjectsInRange:(NSRange)range {
    [self removeObjectsAtIndexes:[NSIndexSet indexSetWithIndexesInRange:range]];
}

- (void)removeAllObjects {
    forget_all(self);
    [_array removeAllObjects];
}

static void remove_where(NSMutableOrderedSet *self, NSSet *set, bool is_member) {
    id test = ^BOOL(id object, __unused NSUInteger i, __unused BOOL *stop) {
        return !![set containsObject:object] == is_member;
    };
    [self removeObjectsAtIndexes:[self indexesOfObjectsPassingTest:test]];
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
