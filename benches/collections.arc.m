// Collections of a million items. `make bench-collections` builds this against libarcrt-foundation
// and against GNUstep Base. Each figure is processor time, for one item.
#include "support/measure.h"

#import <Foundation/Foundation.h>
#include <time.h>

enum { COUNT = 1000000 };
// Base moves every item to change an array's front, so it is given only this many such changes.
enum { FRONT_CHANGES = 1000 };

static double processor_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return now.tv_sec * 1e9 + now.tv_nsec;
}

static void measure(const char *subject, const char *action, long count, void (^work)(void)) {
    double start = processor_nanoseconds();
    @autoreleasepool {
        work();
    }
    double cost = (processor_nanoseconds() - start) / count;
    char name[128];
    snprintf(name, sizeof name, "%s: %s", subject, action);
    print_cost(name, "ns", cost, 0);
}

static NSArray *items(id (^make)(long number)) {
    NSMutableArray *array = [NSMutableArray new];
    @autoreleasepool {
        for (long i = 0; i < COUNT; i++) [array addObject:make(i)];
    }
    return array;
}

// A permutation of the numbers below 2^32.
static long scrambled(long number) {
    uint32_t bits = (uint32_t)number * 2654435761u;
    return (bits ^ bits >> 15) * 2246822519u;
}

static void arrays(NSArray *objects) {
    __block NSMutableArray *array = [NSMutableArray new];
    __block NSArray *copy;
    measure("Array", "append", COUNT, ^{
        for (__unsafe_unretained id object in objects) [array addObject:object];
    });
    measure("Array", "read by index", COUNT, ^{
        long same = 0;
        for (long i = 0; i < COUNT; i++) same += array[i] == objects[0];
        require(same == 1, "one item is the first");
    });
    measure("Array", "for...in", COUNT, ^{
        long count = 0;
        for (id object in array) count += object != nil;
        require(count == COUNT, "every item comes");
    });
    measure("Array", "enumerate with a block", COUNT, ^{
        __block long count = 0;
        [array enumerateObjectsUsingBlock:^(id object, NSUInteger index, BOOL *stop) {
            count += object && index < COUNT && !*stop;
        }];
        require(count == COUNT, "every item comes");
    });
    measure("Array", "search", COUNT, ^{
        require([array indexOfObject:objects.lastObject] == COUNT - 1, "the last item is found");
    });
    measure("Array", "copy", COUNT, ^{ copy = [array copy]; });
    measure("Array", "compare", COUNT, ^{ require([copy isEqual:array], "a copy is equal"); });
    measure("Array", "free", COUNT, ^{ copy = nil; });
    measure("Array", "insert and remove at the front", FRONT_CHANGES, ^{
        for (long i = 0; i < FRONT_CHANGES / 2; i++) [array insertObject:objects[i] atIndex:0];
        for (long i = 0; i < FRONT_CHANGES / 2; i++) [array removeObjectAtIndex:0];
    });
    measure("Array", "remove the last", COUNT, ^{
        for (long i = 0; i < COUNT; i++) [array removeLastObject];
    });
    measure("Literals", "make and free an array and a dictionary", COUNT, ^{
        for (id object in objects) {
            @autoreleasepool {
                NSDictionary *made = @{@"key" : @[ object, object ], @"other" : object};
                require(made.count == 2, "it has 2 keys");
            }
        }
    });
}

static void sort(const char *subject, NSArray *objects) {
    measure(subject, "sort", COUNT, ^{
        NSArray *sorted = [objects sortedArrayUsingSelector:@selector(compare:)];
        require([sorted[0] compare:sorted[COUNT / 2]] < 0, "the items are in order");
    });
}

// The two arrays hold equal keys, which were made separately.
static void dictionaries(const char *subject, NSArray *keys, NSArray *equal_keys) {
    NSMutableDictionary *dictionary = [NSMutableDictionary new];
    measure(subject, "insert", COUNT, ^{
        for (id key in keys) dictionary[key] = key;
    });
    measure(subject, "look up", COUNT, ^{
        long found = 0;
        for (id key in equal_keys) found += dictionary[key] != nil;
        require(found == COUNT, "every item is found");
    });
    measure(subject, "for...in", COUNT, ^{
        long count = 0;
        for (id key in dictionary) count += key != nil;
        require(count == COUNT, "every item comes");
    });
    measure(subject, "copy and free", COUNT, ^{
        require([[dictionary copy] count] == COUNT, "a copy is whole");
    });
    measure(subject, "remove", COUNT, ^{
        for (id key in equal_keys) [dictionary removeObjectForKey:key];
        require(dictionary.count == 0, "nothing is left");
    });
}

static void sets(NSArray *objects) {
    NSMutableSet *set = [NSMutableSet new];
    measure("Set", "insert", COUNT, ^{
        for (id object in objects) [set addObject:object];
    });
    measure("Set", "look up", COUNT, ^{
        long found = 0;
        for (id object in objects) found += [set containsObject:object];
        require(found == COUNT, "every item is found");
    });
    measure("Set", "remove", COUNT, ^{
        for (id object in objects) [set removeObject:object];
        require(set.count == 0, "nothing is left");
    });
}

static void strings(NSArray *pieces) {
    __block NSString *joined;
    measure("Strings", "join", COUNT, ^{ joined = [pieces componentsJoinedByString:@", "]; });
    measure("Strings", "split", COUNT, ^{
        require([joined componentsSeparatedByString:@", "].count == COUNT, "every piece returns");
    });
}

int main(void) {
    @autoreleasepool {
        NSArray *objects = items(^(long i) { return (void)i, [NSObject new]; });
        arrays(objects);
        sets(objects);

        NSArray *in_order = items(^(long i) { return @(i); });
        dictionaries("Dictionary, consecutive numbers", in_order, in_order);
        NSArray *numbers = items(^(long i) { return @(scrambled(i)); });
        dictionaries("Dictionary, scattered numbers", numbers, numbers);
        sort("Numbers", numbers);

        id (^short_text)(long) = ^(long i) {
            return [NSString stringWithFormat:@"%lx", scrambled(i)];
        };
        dictionaries("Dictionary, short strings", items(short_text), items(short_text));
        id (^long_text)(long) = ^(long i) {
            return [NSString stringWithFormat:@"customer number %ld", scrambled(i)];
        };
        NSArray *texts = items(long_text);
        dictionaries("Dictionary, long strings", texts, items(long_text));
        sort("Strings", texts);
        strings(texts);
    }
}
