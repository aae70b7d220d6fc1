// Random operations on each collection and on a plain C array must agree, and leave nothing alive.
// An argument is another seed.
// uses: foundation
// variant: gnustep
#include "parts/items.h"
#include "test.h"

enum { STEPS = 1500, NUMBERS = 90, ROOM = 4 * STEPS };

static unsigned seed = 1, state;
static int step;

#define AGREE(...) CHECK_MSG((__VA_ARGS__), "seed %u, step %d: %s", seed, step, #__VA_ARGS__)

static int below(int limit) {
    return rand_r(&state) % limit;
}

#pragma mark Arrays

static int row[ROOM], length;

static void splice_row(int start, int removed, const int *added, int count) {
    memmove(row + start + count, row + start + removed, (length - start - removed) * sizeof(int));
    for (int i = 0; i < count; i++) row[start + i] = added[i];
    length += count - removed;
}

static void check_array(NSArray<Item *> *array, const int *numbers, int count) {
    AGREE((int)array.count == count);
    int index = 0;
    for (Item *item in array) AGREE(index < count && item.number == numbers[index++]);
    AGREE(index == count);
}

/// By tens, so that an unstable sort would show.
static void sort_both(NSMutableArray *array) {
    [array sortUsingComparator:^(Item *a, Item *b) { return [@(a.number / 10) compare:@(b.number / 10)]; }];
    for (int i = 1; i < length; i++) {
        int number = row[i], j = i;
        for (; j > 0 && row[j - 1] / 10 > number / 10; j--) row[j] = row[j - 1];
        row[j] = number;
    }
}

static void change_array(NSMutableArray *array) {
    int added[] = {below(NUMBERS), below(NUMBERS), below(NUMBERS)};
    NSArray *items = @[ [Item numbered:added[0]], [Item numbered:added[1]], [Item numbered:added[2]] ];
    // The ends get as many turns as the middle.
    int places[] = {0, length, below(length + 1)}, gap = places[below(3)];
    int index = MIN(gap, length - 1), span = below(MIN(length - gap, 4) + 1);
    int growth = step / 250 % 2 ? 1 : 6, choice = length ? below(8 + growth) : 8;
    if (choice >= 8) {
        if (gap == length) [array addObject:items[0]];
        else [array insertObject:items[0] atIndex:gap];
        splice_row(gap, 0, added, 1);
    } else if (choice <= 1) {
        [array removeObjectAtIndex:index];
        splice_row(index, 1, NULL, 0);
    } else if (choice == 2) {
        array[index] = items[0];
        row[index] = added[0];
    } else if (choice == 3) {
        [array replaceObjectsInRange:NSMakeRange(gap, span) withObjectsFromArray:items];
        splice_row(gap, span, added, 3);
    } else if (choice == 4) {
        check_array([array subarrayWithRange:NSMakeRange(gap, span)], row + gap, span);
        [array removeObjectsInRange:NSMakeRange(gap, span)];
        splice_row(gap, span, NULL, 0);
    } else if (choice == 5) {
        NSUInteger first = NSNotFound, found = [array indexOfObject:items[0]];
        [array removeObject:items[0]];
        for (int i = length; i-- > 0;) {
            if (row[i] == added[0]) splice_row(first = i, 1, NULL, 0);
        }
        AGREE(found == first);
    } else if (choice == 6) {
        int other = below(length), held = row[index];
        [array exchangeObjectAtIndex:index withObjectAtIndex:other];
        row[index] = row[other];
        row[other] = held;
    } else if (below(10) == 0 && !test_mode_is("gnustep")) {
        // Base's default sort is not stable.
        sort_both(array);
    } else {
        AGREE([[[array copy] autorelease] isEqual:array]);
    }
    check_array(array, row, length);
}

#pragma mark Dictionaries and sets

/// For each key, its value, or 0 if it is absent. The set holds the same keys.
static int values[NUMBERS];

static void check_tables(NSDictionary<Item *, Item *> *dictionary, NSSet<Item *> *set) {
    int unseen[NUMBERS], count = 0;
    for (int i = 0; i < NUMBERS; i++) count += unseen[i] = values[i] != 0;
    AGREE((int)dictionary.count == count && (int)set.count == count);
    for (Item *key in dictionary) {
        AGREE(unseen[key.number]-- == 1 && dictionary[key].number == values[key.number]);
    }
    for (Item *key in set) AGREE(unseen[key.number]-- == 0 && [set member:key] == key);
    for (int i = 0; i < NUMBERS; i++) AGREE(unseen[i] == (values[i] ? -1 : 0));
}

static void change_tables(NSMutableDictionary *dictionary, NSMutableSet *set) {
    int number = below(NUMBERS), choice = below(100);
    Item *key = [Item numbered:number];
    AGREE([dictionary[key] number] == values[number] && [set containsObject:key] == !!values[number]);
    if (choice < (step / 250 % 2 ? 20 : 80)) {
        dictionary[key] = [Item numbered:values[number] = 1 + below(NUMBERS)];
        [set addObject:key];
    } else if (choice < 97) {
        [dictionary removeObjectForKey:key];
        [set removeObject:key];
        values[number] = 0;
    } else if (choice < 99) {
        [dictionary setDictionary:[[dictionary mutableCopy] autorelease]];
        [set setSet:[[set copy] autorelease]];
    } else {
        NSSet *low = [set objectsPassingTest:^BOOL(Item *item, BOOL *stop) {
            return (void)stop, item.number < number;
        }];
        [dictionary removeObjectsForKeys:low.allObjects];
        [set minusSet:low];
        memset(values, 0, number * sizeof *values);
    }
    check_tables(dictionary, set);
}

#pragma mark Searching strings

/// Two letters make many partial matches.
static void search_string(void) {
    char text[61] = "", sought[41] = "";
    int text_length = below(sizeof text), sought_length = 1 + below(below(8) ? 6 : 40);
    for (int i = 0; i < text_length; i++) text[i] = "aab"[below(3)];
    for (int i = 0; i < sought_length; i++) sought[i] = "aab"[below(3)];
    if (below(2) && sought_length <= text_length) {
        memcpy(sought, text + below(text_length - sought_length + 1), sought_length);
    }
    NSUInteger first = NSNotFound, last = NSNotFound;
    for (char *match = text; (match = strstr(match, sought)); match++) {
        first = MIN(first, last = match - text);
    }
    AGREE([@(text) rangeOfString:@(sought)].location == first);
    AGREE([@(text) rangeOfString:@(sought) options:NSBackwardsSearch].location == last);
}

static void run(Class array_class, Class dictionary_class, Class set_class) {
    length = 0;
    memset(values, 0, sizeof values);
    id array = [array_class new], dictionary = [dictionary_class new], set = [set_class new];
    for (step = 0; step < STEPS; step++) {
        @autoreleasepool {
            change_array(array);
            change_tables(dictionary, set);
            search_string();
        }
        AGREE(live_items <= length + 3 * (long)[set count]);
    }
    [array release];
    [dictionary release];
    [set release];
    AGREE(live_items == 0);
}

int main(int argc, char **argv) {
    state = seed = argc > 1 ? (unsigned)atoi(argv[1]) : seed;
    run([NSMutableArray class], [NSMutableDictionary class], [NSMutableSet class]);
    // Base asks more methods of a subclass.
    if (!test_mode_is("gnustep")) run([WrappedArray class], [WrappedDictionary class], [WrappedSet class]);
}
