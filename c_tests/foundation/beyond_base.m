// What libarcrt-foundation promises that GNUstep Base does not, or does in another way.
// uses: foundation
#include "parts/items.h"
#include "parts/raises.h"

#include <pthread.h>

#pragma clang diagnostic ignored "-Wnonnull"
#pragma clang diagnostic ignored "-Wunused-parameter"

static id wrap(id inner, int level) {
    switch (level % 5) {
    case 0: return @[ inner, [Item numbered:level] ];
    case 1: return @{@"next" : inner};
    case 2: return [NSSet setWithObject:inner];
    case 3: return @{inner : @1};
    default: return [WrappedArray arrayWithObject:inner];
    }
}

static void *describe_and_free(void *nest) {
    @autoreleasepool {
        CHECK_CONTAINS([(id)nest description].UTF8String, "{next = (", "...");
    }
    [(id)nest release];
    return NULL;
}

static void a_deep_nest_needs_little_stack(void) {
    id nest = [NSObject new];
    for (int level = 0; level < 50000; level++) {
        @autoreleasepool {
            nest = [wrap([nest autorelease], level) retain];
        }
    }
    CHECK_EQ(live_items, 10000);
    pthread_attr_t small;
    pthread_t thread;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, test_mode_is("tsan") ? 2 << 20 : 512 << 10);
    CHECK_EQ(pthread_create(&thread, &small, describe_and_free, nest), 0);
    pthread_join(thread, NULL);
    CHECK_EQ(live_items, 0);
}

/// Makes an item that only the collection owns, and removes it. Its death changes the collection.
static void check_reentry(id collection, void (^add)(id), void (^remove)(void)) {
    __block id unretained = collection;
    __block NSUInteger count_seen = NSNotFound;
    @autoreleasepool {
        Item *item = [Item numbered:1];
        item.onDealloc = ^{
            count_seen = [unretained count];
            for (int i = 0; i < 20; i++) add(@(i));
        };
        add(item);
    }
    @autoreleasepool {
        remove();
    }
    CHECK_EQ(count_seen, 0);
    CHECK_EQ([collection count], 20);
    [collection removeAllObjects];
}

static void a_dealloc_may_change_its_collection(void) {
    NSMutableArray *a = [NSMutableArray array];
    NSMutableSet *s = [NSMutableSet set];
    NSMutableDictionary *d = [NSMutableDictionary dictionary];
    check_reentry(a, ^(id o) { [a addObject:o]; }, ^{ [a removeLastObject]; });
    check_reentry(a, ^(id o) { [a addObject:o]; }, ^{ [a removeObject:a[0]]; });
    check_reentry(s, ^(id o) { [s addObject:o]; }, ^{ [s removeObject:s.anyObject]; });
    check_reentry(d, ^(id o) { d[o] = o; }, ^{ [d removeAllObjects]; });
}

static void a_failed_sort_changes_nothing(void) {
    NSMutableArray *a = [NSMutableArray array];
    for (int i = 9; i > 0; i--) [a addObject:[Item numbered:i]];
    NSArray *before = [NSArray arrayWithArray:a];
    __block int calls = 0;
    NSComparator failing = ^(id left, id right) {
        if (++calls == 10) [NSException raise:@"Tired" format:@"of sorting"];
        return NSOrderedDescending;
    };
    CHECK_RAISES([a sortUsingComparator:failing], "Tired: of sorting");
    CHECK([a isEqual:before]);
    NSComparator meddling = ^(id left, id right) {
        [a removeAllObjects];
        return NSOrderedSame;
    };
    CHECK_RAISES([a sortUsingComparator:meddling], "NSGenericException");
}

static void reasons_name_the_cause(void) {
    id nothing = nil;
    NSMutableDictionary *d = [NSMutableDictionary dictionaryWithObjectsAndKeys:@1, @1, @2, @2, nil];
    CHECK_RAISES((void)@[ @1 ][3], "NSRangeException: -[NSArray objectAtIndex:]: index 3 is beyond the count 1");
    CHECK_RAISES((void)(@[ @1, nothing ]), "NSInvalidArgumentException", "object at index 1 is nil");
    CHECK_RAISES([d removeObjectForKey:nil], "NSInvalidArgumentException", "'key' is nil");
    CHECK_RAISES([@"a" hasPrefix:(id)@[]], "a string was expected", "NSArray");
    CHECK_RAISES([@"a" cStringUsingEncoding:30], "the encoding 30 is none of ASCII");
    CHECK_RAISES([[NSValue valueWithPointer:NULL] rangeValue], "takes 8 bytes, not 16");
    CHECK_RAISES(for (id key in d.keyEnumerator) d[key] = nil, "NSGenericException", "<NSMutableDictionary: 0x");
    CHECK_RAISES(NSCAssert(d.count == 7, @"%d is wrong", 7), "NSInternalInconsistencyException",
                 "beyond_base.m:", "reasons_name_the_cause", "7 is wrong");
    CHECK_RAISES(NSCParameterAssert(d.count % 2 == 5), "not satisfying: d.count % 2 == 5");
}

static void as_on_apples_systems(void) {
    CHECK(![@"abc" containsString:@""]);
    CHECK(@"-9223372036854775809".longLongValue == LLONG_MIN && @"+9223372036854775808".longLongValue == LLONG_MAX);
    CHECK_EQ(@"99999999999".intValue, INT_MAX);
    CHECK([[NSError errorWithDomain:@"D" code:1 userInfo:@{@"k" : @1}]
        isEqual:[NSError errorWithDomain:@"D" code:1 userInfo:@{@"k" : @1}]]);
    int calls = 0;
    CHECK(MIN(MAX(++calls, -3), ABS(-9)) == 1 && calls == 1);
    CHECK([@"a" hasPrefix:@"a"] == TRUE && [@"a" hasPrefix:@"b"] == FALSE);
    NSMutableString *twice = [NSMutableString stringWithString:@"ha"];
    [twice appendFormat:@"-%@", twice];
    CHECK_STR_EQ(twice.UTF8String, "ha-ha");
    BOOL (^is_one)(id, NSUInteger, BOOL *) = ^BOOL(id n, NSUInteger i, BOOL *stop) { return [n isEqual:@1]; };
    CHECK_EQ(([@[ @1, @2, @1, @2 ] indexOfObjectWithOptions:NSEnumerationReverse passingTest:is_one]), 2);
    CHECK([[NSError errorWithDomain:@"D" code:1 userInfo:nil].userInfo isEqual:@{}]);
    NSRange range = {1, 2};
    CHECK_STR_EQ(NSStringFromRange(range).UTF8String, "{1, 2}");
    CHECK_STR_EQ(@(range).description.UTF8String, "NSRange: {1, 2}");
    CHECK(NSEqualRanges(@(range).rangeValue, range));
    NSMutableArray *a = [NSMutableArray arrayWithObjects:@1, @2, nil];
    [a enumerateObjectsUsingBlock:^(id n, NSUInteger i, BOOL *stop) { a[i] = [NSSet setWithObject:n]; }];
    [a addObjectsFromArray:@[ a ]];
    CHECK_STR_EQ(a.description.UTF8String, "((1), (2), ...)");
    [a removeLastObject];
}

static void say_goodbye(NSException *exception) {
    fprintf(stderr, "goodbye from %s\n", exception.name.UTF8String);
}

static void catch_nothing(void) {
    NSSetUncaughtExceptionHandler(say_goodbye);
    [@"abc" characterAtIndex:3];
}

int main(void) {
    @autoreleasepool {
        a_deep_nest_needs_little_stack();
        a_dealloc_may_change_its_collection();
        a_failed_sort_changes_nothing();
        reasons_name_the_cause();
        as_on_apples_systems();
        CHECK_FATAL(catch_nothing, "goodbye from NSRangeException", "index 3 is beyond the length 3");
    }
    CHECK_EQ(live_items, 0);
}
