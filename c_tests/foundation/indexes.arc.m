// Index sets, ordered sets and the bulk getters.
// uses: foundation
// variant: gnustep
// leaks: "block in arrays" (ARC does not clean up after an exception)
#include "parts/show.h"

static NSArray *listed(NSIndexSet *set, NSEnumerationOptions options) {
    NSMutableArray *all = [NSMutableArray array];
    [set enumerateIndexesWithOptions:options usingBlock:^(NSUInteger index, BOOL *stop) { [all addObject:@(index)]; }];
    return all;
}

static NSIndexSet *indexes(NSArray *numbers) {
    NSMutableIndexSet *set = [NSMutableIndexSet indexSet];
    for (NSNumber *number in numbers) [set addIndex:number.unsignedIntegerValue];
    return set;
}

static void index_sets(void) {
    NSMutableIndexSet *s = [NSMutableIndexSet indexSetWithIndexesInRange:NSMakeRange(2, 3)];
    AFTER(listed(s, 0), [s addIndex:9]; [s addIndexes:indexes(@[ @5, @12 ])]; [s removeIndex:3]);
    SHOW(listed(s, NSEnumerationReverse));
    SHOW(@[ @(s.count), @(s.firstIndex), @(s.lastIndex), @(indexes(@[]).firstIndex == NSNotFound) ]);
    SHOW(@[ @([s indexGreaterThanIndex:5]), @([s indexLessThanIndex:9]), @([s indexGreaterThanOrEqualToIndex:3]), @([s indexLessThanOrEqualToIndex:12]) ]);
    SHOW(@[ @([s containsIndex:3]), @([s containsIndexesInRange:NSMakeRange(4, 2)]), @([s containsIndexes:indexes(@[ @2, @9 ])]) ]);
    SHOW(@[ @([s intersectsIndexesInRange:NSMakeRange(6, 3)]), @([s countOfIndexesInRange:NSMakeRange(0, 10)]) ]);
    SHOW(@[ @([s isEqual:[s copy]]), @([s isEqual:[NSIndexSet indexSetWithIndex:2]]) ]);
    NSUInteger some[2];
    NSRange rest = {3, 20};
    NSUInteger count = [s getIndexes:some maxCount:2 inIndexRange:&rest];
    printf("%lu: %lu %lu, then %lu+%lu\n", count, some[0], some[1], rest.location, rest.length);
    AFTER(listed(s, 0), [s shiftIndexesStartingAtIndex:5 by:2]);
    AFTER(listed(s, 0), [s shiftIndexesStartingAtIndex:7 by:-3]);
    AFTER(listed(s, 0), [s removeIndexes:indexes(@[ @2, @8 ])]);
    AFTER(listed(s, 0), [s removeAllIndexes]);
}

static void arrays(void) {
    NSMutableArray *a = [@[ @"a", @"bb", @"c", @"dd" ] mutableCopy];
    SHOW([a objectsAtIndexes:indexes(@[ @0, @2, @3 ])]);
    SHOW([a objectsAtIndexes:indexes(@[ @4 ])]);
    SHOW(listed([a indexesOfObjectsPassingTest:^BOOL(NSString *s, NSUInteger i, BOOL *stop) { return s.length == 2; }], 0));
    AFTER(a, [a insertObjects:@[ @1, @2, @3 ] atIndexes:indexes(@[ @1, @2, @6 ])]);
    AFTER(a, [a replaceObjectsAtIndexes:indexes(@[ @0, @6 ]) withObjects:@[ @"x", @"y" ]]);
    AFTER(a, [a removeObjectsAtIndexes:indexes(@[ @1, @3, @4 ])]);

    __unsafe_unretained id objects[4], keys[2];
    [a getObjects:objects];
    printf("%s %s\n", [objects[0] UTF8String], [objects[3] UTF8String]);
    NSDictionary *d = @{@"k" : @"v", @"l" : @"w"};
    [d getObjects:objects andKeys:keys];
    printf("%d %d %d\n", d[keys[0]] == objects[0], d[keys[1]] == objects[1], keys[0] != keys[1]);

    NSMutableDictionary *stock = [NSMutableDictionary dictionary];
    for (int i = 0; i < 12; i++) stock[@(i)] = @(i % 3);
    AFTER(sorted(stock), [stock enumerateKeysAndObjectsUsingBlock:^(id key, NSNumber *left, BOOL *stop) { if (left.intValue != 1) [stock removeObjectForKey:key]; }]);
}

static void ordered_sets(void) {
    NSOrderedSet *o = [NSOrderedSet orderedSetWithArray:@[ @3, @1, @3, @2, @1 ]];
    SHOW(@[ o.array, sorted(o.set), o.reversedOrderedSet.array, @(o.count), o[1], o.firstObject, o.lastObject ]);
    SHOW(@[ @([o indexOfObject:@2]), @([o indexOfObject:@7] == NSNotFound), @([o containsObject:@1]) ]);
    SHOW(@[ @([o isEqual:[NSOrderedSet orderedSetWithObjects:@3, @1, @2, nil]]), @([o isEqual:o.reversedOrderedSet]) ]);
    SHOW(@[ @([o intersectsSet:[NSSet setWithObject:@2]]), @([o isSubsetOfSet:[NSSet setWithObject:@2]]) ]);
    NSMutableOrderedSet *m = [o mutableCopy];
    AFTER(m.array, [m addObject:@1]; [m addObject:@4]; [m insertObject:@5 atIndex:1]; [m insertObject:@2 atIndex:0]);
    SHOW_NUMBER([m indexOfObject:@2]);
    AFTER(m.array, [m replaceObjectAtIndex:0 withObject:@6]; [m exchangeObjectAtIndex:0 withObjectAtIndex:4]);
    AFTER(m.array, [m removeObject:@1]; [m removeObjectAtIndex:0]; [m addObjectsFromArray:@[ @1, @4, @4 ]]);
    AFTER(m.array, [m sortUsingComparator:^(NSNumber *a, id b) { return [a compare:b]; }]);
    AFTER(m.array, [m minusSet:[NSSet setWithObject:@5]]; [m unionOrderedSet:o]);
    AFTER(m.array, [m intersectOrderedSet:o]);
    AFTER(@(m.count), [m removeAllObjects]);
    SHOW(o.array);
}

int main(void) {
    @autoreleasepool {
        index_sets();
        arrays();
        ordered_sets();
    }
}
