#include "Arrays.h"

@implementation NSMutableArray

+ (instancetype)arrayWithCapacity:(NSUInteger)capacity {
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

// Each releases an object last of all, since its death may lead back to the array.

- (void)insertObject:(id)object atIndex:(NSUInteger)index {
    REQUIRE_NONNULL(object);
    if (index != _list.count) require_index(self, _cmd, index, _list.count);
    objc_retain(object);
    *list_open_gap(&_list, index, 1) = object;
    _mutations++;
}

- (void)removeObjectAtIndex:(NSUInteger)index {
    require_index(self, _cmd, index, _list.count);
    _mutations++;
    objc_release(list_take(&_list, index));
}

- (void)replaceObjectAtIndex:(NSUInteger)index withObject:(id)object {
    REQUIRE_NONNULL(object);
    require_index(self, _cmd, index, _list.count);
    id *slot = &list_objects(&_list)[index], replaced = *slot;
    *slot = objc_retain(object);
    _mutations++;
    objc_release(replaced);
}

#pragma mark One object

- (void)addObject:(id)object {
    REQUIRE_NONNULL(object);
    if (_isPlain) {
        list_append(&_list, object);
        _mutations++;
    } else {
        [self insertObject:object atIndex:[self count]];
    }
}

- (void)setObject:(id)object atIndexedSubscript:(NSUInteger)index {
    if (index == (_isPlain ? _list.count : [self count])) {
        [self addObject:object];
    } else {
        [self replaceObjectAtIndex:index withObject:object];
    }
}

- (void)removeLastObject {
    if (_isPlain && _list.count > 0) {
        _mutations++;
        objc_release(list_take(&_list, _list.count - 1));
    } else if ([self count] > 0) {
        [self removeObjectAtIndex:[self count] - 1];
    }
}

- (void)exchangeObjectAtIndex:(NSUInteger)first withObjectAtIndex:(NSUInteger)second {
    require_index(self, _cmd, MAX(first, second), [self count]);
    if (_isPlain) {
        id *objects = list_objects(&_list), held = objects[first];
        objects[first] = objects[second];
        objects[second] = held;
        _mutations++;
    } else {
        SCOPED id held = [[self objectAtIndex:first] retain];
        [self replaceObjectAtIndex:first withObject:[self objectAtIndex:second]];
        [self replaceObjectAtIndex:second withObject:held];
    }
}

#pragma mark Many objects

void replace_range(NSMutableArray *self, NSRange range, List *incoming) {
    List *list = &self->_list;
    if (range.length == 0 && incoming->count == 0) return;
    self->_mutations++;
    if (!self->_isPlain) {
        for (NSUInteger end = NSMaxRange(range); end > range.location; end--) {
            [self removeObjectAtIndex:end - 1];
        }
        for (size_t i = 0; i < incoming->count; i++) {
            [self insertObject:list_objects(incoming)[i] atIndex:range.location + i];
        }
    } else if (range.length == list->count) {
        list_swap(list, incoming);
    } else {
        size_t added = incoming->count;
        if (added) list_move(list, range.location, incoming, NSMakeRange(0, added));
        range.location += added;
        if (range.length) list_move(incoming, 0, list, range);
    }
}

- (void)replaceObjectsInRange:(NSRange)range withObjectsFromArray:(NSArray *)other {
    LOCAL_LIST(objects);
    list_append_all(&objects, other);
    require_range(self, _cmd, range, "count", [self count]);
    replace_range(self, range, &objects);
}

- (void)addObjectsFromArray:(NSArray *)other {
    [self replaceObjectsInRange:NSMakeRange([self count], 0) withObjectsFromArray:other];
}

- (void)setArray:(NSArray *)other {
    [self replaceObjectsInRange:NSMakeRange(0, [self count]) withObjectsFromArray:other];
}

- (void)removeObjectsInRange:(NSRange)range {
    require_range(self, _cmd, range, "count", [self count]);
    LOCAL_LIST(removed);
    replace_range(self, range, &removed);
}

- (void)removeAllObjects {
    [self removeObjectsInRange:NSMakeRange(0, [self count])];
}

/// Takes linear time however many objects go, and releases none before it has tested them all.
static void remove_matches(NSMutableArray *self, bool (^matches)(id object)) {
    NSUInteger index = 0, first_match = NSNotFound, last_match = 0, match_count = 0;
    for (id object in self) {
        if (matches(object)) {
            if (match_count++ == 0) first_match = index;
            last_match = index;
        }
        index++;
    }
    if (match_count == 0) return;
    NSRange range = NSMakeRange(first_match, last_match - first_match + 1);
    LOCAL_LIST(kept);
    for (index = first_match; match_count < range.length && index < last_match; index++) {
        id object = [self objectAtIndex:index];
        if (!matches(object)) list_append(&kept, object);
    }
    require_range(self, @selector(removeObject:), range, "count", [self count]);
    replace_range(self, range, &kept);
}

- (void)removeObject:(id)unwanted {
    remove_matches(self, ^(id object) { return objects_equal(unwanted, object); });
}

- (void)removeObjectIdenticalTo:(id)unwanted {
    remove_matches(self, ^bool(id object) { return object == unwanted; });
}

- (void)removeObjectsInArray:(NSArray *)other {
    SCOPED id unwanted = [[NSSet alloc] initWithArray:other];
    remove_matches(self, ^bool(id object) { return [unwanted containsObject:object]; });
}

#pragma mark Sorting

- (void)sortUsingComparator:(NSComparator)comparator {
    REQUIRE_NONNULL(comparator);
    LOCAL_LIST(sorted);
    list_append_all(&sorted, self);
    unsigned long at_start = _mutations;
    list_sort(&sorted, comparator);
    require_unchanged(self, _mutations, at_start);
    replace_range(self, NSMakeRange(0, [self count]), &sorted);
}

- (void)sortWithOptions:(NSSortOptions)options usingComparator:(NSComparator)comparator {
    (void)options;
    [self sortUsingComparator:comparator];
}

- (void)sortUsingSelector:(SEL)selector {
    REQUIRE_NONNULL(selector);
    COMPARATOR_SENDING(comparator, selector);
    [self sortUsingComparator:comparator];
}

- (void)sortUsingFunction:(NSInteger (*)(id, id, void *))function context:(void *)context {
    REQUIRE_NONNULL(function);
    [self sortUsingComparator:^(id left, id right) {
        return (NSComparisonResult)function(left, right, context);
    }];
}

@end
