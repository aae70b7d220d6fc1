// The methods of arrays that take or give an index set.
#include "Arrays.h"

static void require_indexes(id self, SEL _cmd, NSIndexSet *indexes, NSUInteger count) {
    REQUIRE_NONNULL(indexes);
    if ([indexes count] > 0) require_index(self, _cmd, [indexes lastIndex], count);
}

static void require_one_each(id self, SEL _cmd, NSIndexSet *indexes, const List *objects) {
    if ([indexes count] != objects->count) {
        FAIL("there are %zu objects but %lu indexes", objects->count, [indexes count]);
    }
}

static void append_range(List *list, NSArray *array, NSUInteger start, NSUInteger end) {
    for (NSUInteger index = start; index < end; index++) list_append(list, object_at(array, index));
}

@implementation NSArray (Indexes)

- (NSArray *)objectsAtIndexes:(NSIndexSet *)indexes {
    require_indexes(self, _cmd, indexes, count_of(self));
    LOCAL_LIST(objects);
    List *list = &objects;
    [indexes enumerateRangesUsingBlock:^(NSRange range, __unused BOOL *stop) {
        append_range(list, self, range.location, NSMaxRange(range));
    }];
    return array_from_list(list);
}

- (NSIndexSet *)indexesOfObjectsPassingTest:(BOOL (^)(id, NSUInteger, BOOL *))test {
    REQUIRE_NONNULL(test);
    SCOPED id passed = [NSMutableIndexSet new];
    [self enumerateObjectsUsingBlock:^(id object, NSUInteger index, BOOL *stop) {
        if (test(object, index, stop)) [passed addIndex:index];
    }];
    return [[passed copy] autorelease];
}

- (void)enumerateObjectsAtIndexes:(NSIndexSet *)indexes
                          options:(NSEnumerationOptions)options
                       usingBlock:(void (^)(id, NSUInteger, BOOL *))block {
    REQUIRE_NONNULL(block);
    require_indexes(self, _cmd, indexes, count_of(self));
    [indexes enumerateIndexesWithOptions:options usingBlock:^(NSUInteger index, BOOL *stop) {
        block(object_at(self, index), index, stop);
    }];
}

@end

// Each replaces the stretch between the first index and the last at once, which takes linear time.
@implementation NSMutableArray (Indexes)

- (void)insertObjects:(NSArray *)objects atIndexes:(NSIndexSet *)indexes {
    LOCAL_LIST(incoming);
    list_append_all(&incoming, objects);
    require_indexes(self, _cmd, indexes, count_of(self) + [indexes count]);
    require_one_each(self, _cmd, indexes, &incoming);
    if (incoming.count == 0) return;
    LOCAL_LIST(merged);
    List *list = &merged;
    NSUInteger first = [indexes firstIndex];
    __block NSUInteger next = first, taken = 0;
    [indexes enumerateRangesUsingBlock:^(NSRange range, __unused BOOL *stop) {
        append_range(list, self, next, range.location - taken);
        next = range.location - taken;
        list_append_objects(list, list_objects(&incoming) + taken, range.length);
        taken += range.length;
    }];
    replace_range(self, NSMakeRange(first, next - first), list);
}

- (void)removeObjectsAtIndexes:(NSIndexSet *)indexes {
    require_indexes(self, _cmd, indexes, count_of(self));
    if ([indexes count] == 0) return;
    LOCAL_LIST(kept);
    List *list = &kept;
    NSUInteger first = [indexes firstIndex];
    __block NSUInteger next = first;
    [indexes enumerateRangesUsingBlock:^(NSRange range, __unused BOOL *stop) {
        append_range(list, self, next, range.location);
        next = NSMaxRange(range);
    }];
    replace_range(self, NSMakeRange(first, next - first), list);
}

- (void)replaceObjectsAtIndexes:(NSIndexSet *)indexes withObjects:(NSArray *)objects {
    LOCAL_LIST(incoming);
    list_append_all(&incoming, objects);
    require_indexes(self, _cmd, indexes, count_of(self));
    require_one_each(self, _cmd, indexes, &incoming);
    __block id *next = list_objects(&incoming);
    [indexes enumerateIndexesUsingBlock:^(NSUInteger index, __unused BOOL *stop) {
        [self replaceObjectAtIndex:index withObject:*next++];
    }];
}

@end
