// The methods of arrays, dictionaries and sets, and their exceptions.
// uses: foundation
// variant: gnustep
// leaks: "block in dictionaries" "block in enumeration" (ARC does not clean up after an exception)
#include "parts/show.h"

static NSInteger by_remainder(id left, id right, void *divisor) {
    return [@([left intValue] % *(int *)divisor) compare:@([right intValue] % *(int *)divisor)];
}

static void arrays(void) {
    NSArray<NSString *> *a = @[ @"pear", @"fig", @"apple", @"fig" ];
    SHOW(@[ [NSArray array], [NSArray arrayWithObject:@1], [NSArray arrayWithArray:nothing] ]);
    SHOW([NSArray arrayWithObjects:@1, @2, nothing, @3, NULL]);
    SHOW([[NSMutableArray alloc] initWithObjects:@1, @2, NULL]);
    SHOW(@[ @(a.count), a[1], [a objectAtIndex:2], a.firstObject, a.lastObject ]);
    SHOW(@[].firstObject ?: @[].lastObject);
    SHOW(@[ @([a indexOfObject:@"fig"]), @([a indexOfObject:@"fig" inRange:NSMakeRange(2, 2)]) ]);
    SHOW(@[ @([a containsObject:[@"fig" mutableCopy]]), @([a containsObject:nothing]) ]);
    SHOW_NUMBER([a indexOfObjectIdenticalTo:[@"fig" mutableCopy]] == NSNotFound);
    SHOW_NUMBER([a indexOfObjectIdenticalTo:a[2]]);
    SHOW_NUMBER([a indexOfObjectPassingTest:^BOOL(NSString *s, NSUInteger i, BOOL *stop) { return s.length == 3; }]);
    SHOW([[a arrayByAddingObject:@"kiwi"] arrayByAddingObjectsFromArray:a]);
    SHOW(@[ [a subarrayWithRange:NSMakeRange(1, 2)], [a subarrayWithRange:NSMakeRange(4, 0)] ]);
    SHOW([@[ @1, @"b c", @[ @2 ] ] componentsJoinedByString:@"+"]);
    SHOW([a sortedArrayUsingSelector:@selector(compare:)]);
    SHOW([@[ @2, @3, @1 ] sortedArrayUsingComparator:^(id left, id right) {
        if ([left intValue] > [right intValue]) return NSOrderedAscending;
        return NSOrderedDescending;
    }]);
    SHOW([@[ @19, @21, @15 ] sortedArrayUsingFunction:by_remainder context:&(int){10}]);
    SHOW(@[ a.objectEnumerator.allObjects, a.reverseObjectEnumerator.allObjects ]);
    SHOW(@[ @([a isEqual:[a mutableCopy]]), @([a isEqual:@[ @"pear" ]]), @([a isEqual:@"pear"]) ]);
    SHOW(@[ @([@[ @1 ] isEqualToArray:@[ @2 ]]), @(a.hash == [[a mutableCopy] hash]) ]);
    SHOW(a[4]);
    SHOW([a objectAtIndex:-1]);
    SHOW([a subarrayWithRange:NSMakeRange(2, 3)]);
    SHOW(@[ @1, nothing ]);
    SHOW([a arrayByAddingObject:nothing]);
    AFTER(a, [(id)a addObject:@"kiwi"]);
}

static void mutable_arrays(void) {
    NSMutableArray *a = [NSMutableArray arrayWithCapacity:2];
    AFTER(a, [a removeLastObject]);
    AFTER(a, [a addObject:@1]; a[1] = @2; [a insertObject:@0 atIndex:0]);
    AFTER(a, [a addObjectsFromArray:a]);
    AFTER(a, a[0] = @9; [a exchangeObjectAtIndex:1 withObjectAtIndex:5]);
    AFTER(a, [a removeObject:@2]);
    AFTER(a, [a replaceObjectsInRange:NSMakeRange(1, 1) withObjectsFromArray:@[ @7, @18 ]]);
    AFTER(a, [a sortUsingSelector:@selector(compare:)]);
    AFTER(a, [a removeObjectsInArray:@[ @1, @4 ]]);
    AFTER(a, [a sortUsingFunction:by_remainder context:&(int){10}]);
    AFTER(a, [a removeObjectIdenticalTo:a[1]]; [a removeLastObject]);
    AFTER(a, [a setArray:@[ @1, @2, @3, @4 ]]; [a removeObjectsInRange:NSMakeRange(1, 2)]);
    AFTER(a, [a addObject:nothing]);
    AFTER(a, a[0] = nothing);
    AFTER(a, a[3] = @1);
    AFTER(a, [a insertObject:@1 atIndex:3]);
    AFTER(a, [a removeObjectAtIndex:2]);
    AFTER(a, [a exchangeObjectAtIndex:0 withObjectAtIndex:2]);
    AFTER(a, [a removeObjectsInRange:NSMakeRange(1, 2)]);
    SHOW(a);
    AFTER(a, [a removeAllObjects]);
}

static void dictionaries(void) {
    NSDictionary<NSString *, NSNumber *> *d = @{@"one" : @1, @"two" : @2, @"uno" : @1};
    SHOW(@[ d, [NSDictionary dictionary], [NSDictionary dictionaryWithObject:@1 forKey:@2] ]);
    SHOW([NSDictionary dictionaryWithObjectsAndKeys:@1, @"a", @2, @"b", NULL]);
    SHOW([NSDictionary dictionaryWithObjects:@[ @1, @2, @3 ] forKeys:@[ @"a", @"b", @"a" ]]);
    SHOW(@[ @(d.count), d[@"two"], [d valueForKey:@"one"], @{@1 : @"int"}[@1.0] ]);
    SHOW(d[@"three"] ?: d[nothing]);
    SHOW(@[ sorted(d), sorted(d.allKeys), sorted(d.keyEnumerator), sorted([d allKeysForObject:@1]) ]);
    SHOW(@[ sorted(d.allValues), sorted(d.objectEnumerator) ]);
    SHOW([d objectsForKeys:@[ @"two", @"six" ] notFoundMarker:@0]);
    SHOW([@{@"a" : @3, @"b" : @1, @"c" : @2} keysSortedByValueUsingSelector:@selector(compare:)]);
    SHOW(@[ @([d isEqual:[d mutableCopy]]), @([@{@1 : @1} isEqual:@{@1 : @2}]), @([@{@1 : @1} isEqual:@{@2 : @1}]) ]);
    SHOW(@{@1 : nothing});
    SHOW(@{nothing : @1});
    SHOW([NSDictionary dictionaryWithObjects:@[ @1 ] forKeys:@[]]);
    SHOW([NSDictionary dictionaryWithObjectsAndKeys:@1, NULL]);

    NSMutableDictionary *m = [NSMutableDictionary dictionaryWithDictionary:d];
    NSMutableString *key = [@"key" mutableCopy];
    AFTER(m, m[@"one"] = nothing; m[@"two"] = @22; [m removeObjectForKey:@"six"]);
    AFTER(m, m[key] = @3; [key appendString:@"s are copied"]);
    AFTER(m, [m addEntriesFromDictionary:d]; [m removeObjectsForKeys:@[ @"key", @"uno" ]]);
    AFTER(m, [m enumerateKeysAndObjectsUsingBlock:^(id k, id v, BOOL *stop) { m[k] = @([v intValue] + 1); }]);
    AFTER(m, [m setDictionary:@{@"a" : @1}]; [m setValue:@2 forKey:@"b"]; [m setValue:nothing forKey:@"a"]);
    AFTER(m, [m setObject:nothing forKey:@"a"]);
    AFTER(m, m[nothing] = @1);
    AFTER(m, m[(id)[NSObject new]] = @1);
    AFTER(m, [m removeAllObjects]);
}

static void sets(void) {
    NSSet *s = [NSSet setWithObjects:@1, @2, @3, @2, NULL], *t = [NSSet setWithArray:@[ @3, @4 ]];
    SHOW(@[ @(s.count), sorted(s), sorted(s.allObjects), sorted(s.objectEnumerator), [s member:@2.0] ]);
    SHOW([NSSet setWithObject:@"a b"]);
    SHOW([NSSet set].anyObject ?: [s member:@4]);
    SHOW(@[ @([s containsObject:s.anyObject]), @([s intersectsSet:t]), @([t intersectsSet:[NSSet setWithObject:@1]]) ]);
    SHOW(@[ @([t isSubsetOfSet:s]), @([t isSubsetOfSet:[s setByAddingObject:@4]]) ]);
    SHOW(@[ @([s isEqual:[s mutableCopy]]), @([t isEqualToSet:[NSSet setWithArray:@[ @3, @5 ]]]) ]);
    SHOW(sorted([[s setByAddingObjectsFromSet:t] setByAddingObjectsFromArray:@[ @9 ]]));
    SHOW(sorted([s objectsPassingTest:^BOOL(id n, BOOL *stop) { return [n intValue] % 2; }]));
    SHOW([NSSet setWithObject:nothing]);

    NSMutableSet *m = [NSMutableSet setWithSet:s];
    AFTER(sorted(m), [m addObject:@5]; [m addObject:@1]; [m removeObject:@2]);
    AFTER(sorted(m), [m unionSet:t]);
    AFTER(sorted(m), [m minusSet:s]);
    AFTER(sorted(m), [m intersectSet:t]);
    AFTER(sorted(m), [m setSet:s]; [m addObjectsFromArray:@[ @7 ]]);
    AFTER(sorted(m), [m addObject:nothing]);
    AFTER(sorted(m), [m removeAllObjects]);
}

static void enumeration(void) {
    NSMutableArray *a = [@[ @1, @2, @3 ] mutableCopy], *seen = [NSMutableArray array];
    NSMutableDictionary *d = [@{@1 : @1, @2 : @2} mutableCopy];
    NSMutableSet *s = [NSMutableSet setWithArray:a];
    void (^note_until_2)(id, NSUInteger, BOOL *) = ^(id n, NSUInteger index, BOOL *stop) {
        [seen addObject:@[ @(index), n ]];
        *stop = [n isEqual:@2];
    };
    AFTER(seen, [a enumerateObjectsUsingBlock:note_until_2]);
    AFTER(seen, [a enumerateObjectsWithOptions:NSEnumerationReverse usingBlock:note_until_2]);
    AFTER(@(seen.count), [s enumerateObjectsUsingBlock:^(id n, BOOL *stop) { [seen addObject:n]; *stop = 1; }]);
    AFTER(@(seen.count), [d enumerateKeysAndObjectsUsingBlock:^(id k, id v, BOOL *stop) { [seen addObject:k]; *stop = 1; }]);
    AFTER(seen, [seen setArray:@[]]; [@[ seen, seen ] makeObjectsPerformSelector:@selector(addObject:) withObject:@5]);
    AFTER(seen, [[NSSet setWithObject:seen] makeObjectsPerformSelector:@selector(removeLastObject)]);
    AFTER(a, for (id n in a) [a addObject:n]);
    AFTER(a, for (id n in a) a[0] = n);
    AFTER(a, for (id n in a) if ([n isEqual:@3]) [a removeObject:n]);
    AFTER(a, [a enumerateObjectsUsingBlock:^(id n, NSUInteger i, BOOL *stop) { [a addObject:n]; }]);
    AFTER(a, for (id n in a) { [a removeLastObject]; break; });
    AFTER(a, for (id n in a.reverseObjectEnumerator) [a removeLastObject]);
    AFTER(a, [a addObject:@1]; for (id n in a) [a removeLastObject]);
    AFTER(d, for (id k in d) d[k] = @0);
    AFTER(d, for (id k in d) [d removeObjectForKey:k]);
    AFTER(s, for (id n in s) [s addObject:@9]);
    AFTER(s, for (id n in s) [s removeObject:n]);
}

static void copying(void) {
    NSMutableString *text = [@"old" mutableCopy];
    NSMutableArray *inner = [@[ text ] mutableCopy];
    NSArray *a = @[ text, inner ];
    NSDictionary *d = @{@"k" : text};
    NSSet *s = [NSSet setWithObject:inner];
    SHOW(@[ @([a copy] == a), @([d copy] == d), @([s copy] == s), @([inner copy] == inner) ]);
    SHOW_NUMBER([[inner copy] isKindOfClass:[NSMutableArray class]]);
    NSArray *shallow = @[ [a mutableCopy], [d mutableCopy], [[s mutableCopy] anyObject] ];
    NSArray *one_level = @[
        [[NSArray alloc] initWithArray:a copyItems:YES],
        [[NSDictionary alloc] initWithDictionary:d copyItems:YES],
        [[NSSet alloc] initWithSet:s copyItems:YES].anyObject
    ];
    AFTER(shallow, [text setString:@"new"]; [inner addObject:@2]);
    SHOW(one_level);
}

int main(void) {
    @autoreleasepool {
        arrays();
        mutable_arrays();
        dictionaries();
        sets();
        enumeration();
        copying();
        SHOW(@[ @"a", @"a b", @"", @-1, @1.5, [NSNull null], @"é\a\x01\"\\", @{@"b" : @[], @"a" : @{}} ]);
    }
}
