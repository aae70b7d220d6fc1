// The methods of dictionaries that make an array or a set.
#include "Arrays.h"

@implementation NSDictionary (Deriving)

- (NSArray *)allKeys {
    LOCAL_LIST(keys);
    list_append_all(&keys, self);
    return array_from_list(&keys);
}

- (NSArray *)allValues {
    LOCAL_LIST(values);
    List *list = &values;
    [self enumerateKeysAndObjectsUsingBlock:^(id key, id object, BOOL *stop) {
        (void)key, (void)stop;
        list_append(list, object);
    }];
    return array_from_list(list);
}

- (NSArray *)allKeysForObject:(id)wanted {
    LOCAL_LIST(keys);
    for (id key in self) {
        if (objects_equal(wanted, [self objectForKey:key])) list_append(&keys, key);
    }
    return array_from_list(&keys);
}

- (NSArray *)objectsForKeys:(NSArray *)keys notFoundMarker:(id)marker {
    REQUIRE_NONNULL(marker);
    LOCAL_LIST(objects);
    for (id key in keys) list_append(&objects, [self objectForKey:key] ?: marker);
    return array_from_list(&objects);
}

- (NSArray *)keysSortedByValueUsingComparator:(NSComparator)comparator {
    REQUIRE_NONNULL(comparator);
    LOCAL_LIST(keys);
    list_append_all(&keys, self);
    list_sort(&keys, ^(id left, id right) {
        return comparator([self objectForKey:left], [self objectForKey:right]);
    });
    return array_from_list(&keys);
}

- (NSArray *)keysSortedByValueUsingSelector:(SEL)selector {
    REQUIRE_NONNULL(selector);
    COMPARATOR_SENDING(comparator, selector);
    return [self keysSortedByValueUsingComparator:comparator];
}

- (NSSet *)keysOfEntriesPassingTest:(BOOL (^)(id, id, BOOL *))test {
    REQUIRE_NONNULL(test);
    NSMutableSet *keys = [NSMutableSet set];
    [self enumerateKeysAndObjectsUsingBlock:^(id key, id object, BOOL *stop) {
        if (test(key, object, stop)) [keys addObject:key];
    }];
    return [[keys copy] autorelease];
}

@end
