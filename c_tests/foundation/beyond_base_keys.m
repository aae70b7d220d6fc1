// Key-value coding, indexes and enumeration, where GNUstep Base promises less.
// uses: foundation
#include "parts/items.h"
#include "parts/raises.h"

typedef struct __attribute__((objc_boxable)) { double x, y; } Point;
typedef struct __attribute__((objc_boxable)) { Point origin, size; } Box;
typedef struct __attribute__((objc_boxable)) { signed char tag; int amount; } Odd;

@interface Shape : NSObject {
  @public
    Odd _hidden;
    id _held;
}
@property(nonatomic) Point centre;
@property(nonatomic) Box bounds;
@property(nonatomic) Odd odd;
@property(nonatomic) bool visible;
@property(nonatomic) BOOL filled;
@property(nonatomic) unsigned short sides;
@property(nonatomic, assign) Class kind;
@end

@implementation Shape
@end

static double late_answer(__unused id self, __unused SEL _cmd) {
    return 0.5;
}

static void types(void) {
    Shape *shape = [[Shape new] autorelease];
    Box box = {{1, 2}, {3, 4}};
    Odd odd = {'a', 7};
    [shape setValuesForKeysWithDictionary:@{@"centre" : @(box.size), @"bounds" : @(box), @"hidden" : @(odd),
                                            @"visible" : @2, @"filled" : @"YES", @"sides" : @"65535", @"kind" : Item.class}];
    CHECK(shape.centre.y == 4 && shape.bounds.size.x == 3 && shape->_hidden.amount == 7 && shape.filled == YES);
    CHECK([[shape valueForKey:@"bounds"] isEqual:@(box)] && [[shape valueForKey:@"centre"] isEqual:@(box.size)]);
    CHECK([shape valueForKey:@"visible"] == (id)@YES && [[shape valueForKey:@"sides"] isEqual:@65535]);
    CHECK([shape valueForKey:@"kind"] == Item.class);
    CHECK_RAISES([shape valueForKey:@"odd"], "'odd' has the type {?=ci}");
    CHECK_RAISES([shape setValue:@1 forKey:@"bounds"], "takes 4 bytes, not 32");
    for (NSString *key in @[ @"", @"isa", @"dealloc", @"isEqual:", @"é" ]) {
        CHECK_RAISES([shape valueForKey:key], "NSUnknownKeyException", "-[Shape valueForUndefinedKey:]");
    }
    CHECK_RAISES([@1 valueForKey:@"value"], "NSUnknownKeyException");

    [shape setValue:[Item numbered:1] forKey:@"held"];
    CHECK([[shape valueForKey:@"held"] number] == 1);
    [shape setValue:nil forKey:@"held"];
    class_addMethod(Shape.class, sel_registerName("held"), (IMP)late_answer, "d@:");
    CHECK([[shape valueForKey:@"held"] isEqual:@0.5]);
}

/// A new class often gets the address of the one before it.
static void classes_come_and_go(void) {
    for (int round = 0; round < 6; round++) {
        Class class = objc_allocateClassPair(NSObject.class, "Passing", 0);
        if (round % 2) class_addIvar(class, "padding", 8, 3, "q");
        class_addIvar(class, "size", 8, 3, round % 2 ? "d" : "q");
        objc_registerClassPair(class);
        @autoreleasepool {
            id object = [[class new] autorelease];
            [object setValue:@2.5 forKey:@"size"];
            CHECK([[object valueForKey:@"size"] isEqual:round % 2 ? @2.5 : @2]);
        }
        objc_disposeClassPair(class);
    }
}

static void operators(void) {
    CHECK([[@[ @(1L << 60), @1 ] valueForKeyPath:@"@sum.self"] isEqual:@((1L << 60) + 1)]);
    CHECK(![@[] valueForKeyPath:@"@avg.self"] && ![@[] valueForKeyPath:@"@max.self"]);
    CHECK_RAISES([@[ @1 ] valueForKeyPath:@"@median.self"], "no operator @median");
    CHECK([[@{@"@id" : @1} valueForKey:@"@id"] isEqual:@1] && ![@{} valueForKey:@"@id"]);
    NSArray *rows = @[ @{@"a" : @{@"b" : @2}}, @{}, @{@"a" : @{@"b" : @1}} ];
    CHECK([[rows valueForKeyPath:@"a.b"] isEqual:@[ @2, NSNull.null, @1 ]]);
    NSArray *by_b = @[ [NSSortDescriptor sortDescriptorWithKey:@"a.b" ascending:YES] ];
    CHECK([[rows sortedArrayUsingDescriptors:by_b] isEqual:@[ rows[1], rows[2], rows[0] ]]);
    NSMutableOrderedSet *ordered = [NSMutableOrderedSet orderedSetWithObjects:@"bb", @"a", @"cc", nil];
    NSArray *view = ordered.array;
    [ordered sortUsingDescriptors:@[ [NSSortDescriptor sortDescriptorWithKey:nil ascending:NO] ]];
    CHECK([view isEqual:@[ @"cc", @"bb", @"a" ]]);
    CHECK([[ordered valueForKey:@"length"] isEqual:[NSOrderedSet orderedSetWithObjects:@2, @1, nil]]);
    NSMutableArray *loop = [NSMutableArray array];
    [loop addObjectsFromArray:@[ loop ]];
    // ThreadSanitizer's record of the stack fills up before the stack does.
    if (!test_mode_is("tsan")) CHECK_RAISES([loop valueForKey:@"x"], "contain themselves");
    [loop removeAllObjects];
}

static void removing_while_enumerating(Class dictionary_class, Class set_class) {
    NSMutableDictionary *dictionary = [dictionary_class dictionary];
    NSMutableSet *set = [set_class set];
    for (int i = 0; i < 20; i++) {
        dictionary[@(i)] = @(i);
        [set addObject:@(i)];
    }
    __block int sum = 0;
    [dictionary enumerateKeysAndObjectsUsingBlock:^(id key, NSNumber *number, __unused BOOL *stop) {
        sum += number.intValue;
        if (number.intValue % 4) [dictionary removeObjectForKey:key];
    }];
    [set enumerateObjectsUsingBlock:^(NSNumber *number, __unused BOOL *stop) {
        sum += number.intValue;
        [set removeObject:number];
    }];
    CHECK(sum == 2 * 190 && dictionary.count == 5 && set.count == 0);
    if (dictionary_class != NSMutableDictionary.class) return;
    // Renaming keeps the count, and would skip an entry.
    CHECK_RAISES([dictionary enumerateKeysAndObjectsUsingBlock:^(id key, id value, __unused BOOL *stop) {
        [dictionary removeObjectForKey:key];
        dictionary[[key description]] = value;
    }], "NSGenericException");
}

static void limits(void) {
    CHECK_RAISES([NSIndexSet indexSetWithIndex:NSNotFound], "NSRangeException");
    NSMutableIndexSet *top = [NSMutableIndexSet indexSetWithIndex:NSNotFound - 1];
    CHECK_RAISES([top shiftIndexesStartingAtIndex:0 by:1], "NSRangeException");
    [top addIndexesInRange:NSMakeRange(1, 3)];
    CHECK_CONTAINS(top.description.UTF8String, "4 (in 2 ranges), indexes: (1-3 9223372036854775806)");
    CHECK_RAISES((void)[NSOrderedSet orderedSet][0], "NSRangeException", "index 0 is beyond the count 0");
    NSMutableArray *array = [NSMutableArray arrayWithObject:@1];
    CHECK_RAISES([array insertObjects:@[] atIndexes:[NSIndexSet indexSetWithIndex:0]], "0 objects but 1 indexes");
    id keys[2] = {nil, nil};
    [@{@1 : @1, @2 : @2} getObjects:NULL andKeys:keys count:1];
    CHECK(keys[0] && !keys[1]);
}

int main(void) {
    @autoreleasepool {
        types();
        classes_come_and_go();
        operators();
        limits();
        removing_while_enumerating(NSMutableDictionary.class, NSMutableSet.class);
        removing_while_enumerating(WrappedDictionary.class, WrappedSet.class);
    }
    CHECK_EQ(live_items, 0);
}
