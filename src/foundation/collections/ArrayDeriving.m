// The methods of arrays that make another array, or a string.
#include "Arrays.h"
#include "strings/Strings.h"

@implementation NSArray (Deriving)

- (NSArray *)arrayByAddingObject:(id)object {
    REQUIRE_NONNULL(object);
    LOCAL_LIST(objects);
    list_append_all(&objects, self);
    list_append(&objects, object);
    return array_from_list(&objects);
}

- (NSArray *)arrayByAddingObjectsFromArray:(NSArray *)other {
    LOCAL_LIST(objects);
    list_append_all(&objects, self);
    list_append_all(&objects, other);
    return array_from_list(&objects);
}

- (NSArray *)subarrayWithRange:(NSRange)range {
    require_range(self, _cmd, range, "count", count_of(self));
    if (_isPlain && range.length > 0) {
        return [NSArray arrayWithObjects:list_objects(&_list) + range.location count:range.length];
    }
    LOCAL_LIST(objects);
    for (NSUInteger index = range.location; index < NSMaxRange(range); index++) {
        list_append(&objects, object_at(self, index));
    }
    return array_from_list(&objects);
}

- (NSArray *)sortedArrayUsingComparator:(NSComparator)comparator {
    REQUIRE_NONNULL(comparator);
    LOCAL_LIST(objects);
    list_append_all(&objects, self);
    list_sort(&objects, comparator);
    return array_from_list(&objects);
}

- (NSArray *)sortedArrayWithOptions:(NSSortOptions)options
                    usingComparator:(NSComparator)comparator {
    (void)options;
    return [self sortedArrayUsingComparator:comparator];
}

- (NSArray *)sortedArrayUsingSelector:(SEL)selector {
    REQUIRE_NONNULL(selector);
    COMPARATOR_SENDING(comparator, selector);
    return [self sortedArrayUsingComparator:comparator];
}

- (NSArray *)sortedArrayUsingFunction:(NSInteger (*)(id, id, void *))function
                              context:(void *)context {
    REQUIRE_NONNULL(function);
    return [self sortedArrayUsingComparator:^(id left, id right) {
        return (NSComparisonResult)function(left, right, context);
    }];
}

- (NSString *)componentsJoinedByString:(NSString *)separator {
    LOCAL_BUFFER(joined);
    bool is_first = true;
    for (id object in self) {
        if (!is_first) buffer_append_string(&joined, separator);
        buffer_append_string(&joined, [object description]);
        is_first = false;
    }
    return string_from_buffer(&joined);
}

@end
