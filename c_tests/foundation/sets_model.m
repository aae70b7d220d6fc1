// Random operations on an index set, a character set and an ordered set must agree with C arrays.
// uses: foundation
#include "parts/items.h"
#include "test.h"

/// The characters straddle U+FFFF, where their storage changes.
enum { SIZE = 200, FIRST_CHARACTER = 0x10000 - SIZE / 2 };

static unsigned state = 1;

static size_t below(size_t limit) {
    return (size_t)rand_r(&state) % limit;
}

static NSRange random_range(void) {
    size_t start = below(SIZE), most = below(4) ? 4 : SIZE;
    return NSMakeRange(start, below(MIN(most, SIZE - start) + 1));
}

static NSRange as_characters(NSRange range) {
    return NSMakeRange(range.location + FIRST_CHARACTER, range.length);
}

static void change_numbers(bool *model, NSMutableIndexSet *indexes, NSMutableCharacterSet *characters) {
    bool adds = below(2);
    NSMutableIndexSet *other_indexes = [NSMutableIndexSet indexSet];
    NSMutableCharacterSet *other_characters = [[NSMutableCharacterSet new] autorelease];
    bool is_direct = below(2);
    for (size_t count = below(4); count > 0; count--) {
        NSRange range = random_range();
        memset(model + range.location, adds, range.length);
        if (adds || !is_direct) {
            [is_direct ? indexes : other_indexes addIndexesInRange:range];
            [is_direct ? characters : other_characters addCharactersInRange:as_characters(range)];
        } else {
            [indexes removeIndexesInRange:range];
            [characters removeCharactersInRange:as_characters(range)];
        }
    }
    if (adds) {
        [indexes addIndexes:other_indexes];
        [characters formUnionWithCharacterSet:other_characters];
        CHECK([indexes containsIndexes:other_indexes] && [characters isSupersetOfSet:other_characters]);
    } else {
        [indexes removeIndexes:other_indexes];
        [characters formIntersectionWithCharacterSet:other_characters.invertedSet];
    }
}

static void check_numbers(const bool *model, NSIndexSet *indexes, NSCharacterSet *characters) {
    NSMutableIndexSet *rebuilt = [NSMutableIndexSet indexSet], *shifted = [NSMutableIndexSet indexSet];
    NSRange window = random_range();
    NSUInteger previous = NSNotFound, within = 0, from = below(SIZE);
    long distance = (long)below(21) - 10;
    for (NSUInteger i = 0; i < SIZE; i++) {
        CHECK_EQ([indexes containsIndex:i], model[i]);
        CHECK_EQ([characters longCharacterIsMember:(UTF32Char)(FIRST_CHARACTER + i)], model[i]);
        CHECK_EQ([indexes indexLessThanIndex:i], previous);
        if (!model[i]) continue;
        CHECK_EQ(previous == NSNotFound ? indexes.firstIndex : [indexes indexGreaterThanIndex:previous], i);
        [rebuilt addIndex:previous = i];
        within += NSLocationInRange(i, window);
        if (i >= from && (long)i + distance >= 0) [shifted addIndex:i + distance];
        if (i < from && (long)i < (long)from + distance) [shifted addIndex:i];
    }
    CHECK([rebuilt isEqual:indexes] && rebuilt.hash == indexes.hash && indexes.lastIndex == previous);
    CHECK_EQ([indexes countOfIndexesInRange:window], within);
    CHECK_EQ([indexes countOfIndexesInRange:NSMakeRange(0, NSUIntegerMax)], indexes.count);
    CHECK_EQ([indexes intersectsIndexesInRange:window], within > 0);
    __block NSUInteger seen = 0;
    [indexes enumerateIndexesInRange:window options:below(2) * NSEnumerationReverse usingBlock:^(NSUInteger i, __unused BOOL *stop) {
        seen += model[i] && NSLocationInRange(i, window) ? 1 : SIZE;
    }];
    CHECK_EQ(seen, within);
    [rebuilt shiftIndexesStartingAtIndex:from by:distance];
    CHECK([rebuilt isEqual:shifted]);

    // Taking objects out and putting them back leaves an array as it was.
    NSMutableArray *array = [below(2) ? NSMutableArray.class : WrappedArray.class array];
    for (int i = 0; i < SIZE; i++) [array addObject:@(i)];
    NSArray *before = [NSArray arrayWithArray:array], *taken = [array objectsAtIndexes:indexes];
    [array removeObjectsAtIndexes:indexes];
    CHECK_EQ(array.count, SIZE - indexes.count);
    [array insertObjects:taken atIndexes:indexes];
    CHECK([array isEqual:before]);
}

static void change_ordered(NSMutableArray *model, NSMutableOrderedSet *set) {
    Item *item = [Item numbered:(int)below(30)];
    NSUInteger found = [model indexOfObject:item], index = below(model.count + 1);
    CHECK_EQ([set indexOfObject:item], found);
    switch (below(4)) {
    case 0:
        [set insertObject:item atIndex:index];
        if (found == NSNotFound) [model insertObject:item atIndex:index];
        break;
    case 1:
        set[index] = item;
        if (found == NSNotFound || found == index) model[index] = item;
        break;
    case 2:
        [set removeObject:item];
        [model removeObject:item];
        break;
    default:
        if (found == NSNotFound || index == model.count) break;
        [set moveObjectsAtIndexes:[NSIndexSet indexSetWithIndex:found] toIndex:index];
        [model removeObjectAtIndex:found];
        [model insertObject:item atIndex:index];
    }
    CHECK([set.array isEqual:model] && [set.set isEqual:[NSSet setWithArray:model]]);
}

int main(void) {
    @autoreleasepool {
        bool model[SIZE] = {0};
        NSMutableIndexSet *indexes = [NSMutableIndexSet indexSet];
        NSMutableCharacterSet *characters = [[NSMutableCharacterSet new] autorelease];
        NSMutableArray *order = [NSMutableArray array];
        NSMutableOrderedSet *ordered = [NSMutableOrderedSet orderedSet];
        for (int step = 0; step < 600; step++) {
            @autoreleasepool {
                change_numbers(model, indexes, characters);
                check_numbers(model, indexes, characters);
                change_ordered(order, ordered);
            }
        }
    }
    CHECK_EQ(live_items, 0);
}
