#include "Arrays.h"

@implementation NSSortDescriptor

- (instancetype)initWithKey:(NSString *)key ascending:(BOOL)ascending selector:(SEL)selector {
    if (!(self = [super init])) return nil;
    _key = [key copy];
    _ascending = ascending != NO;
    _selector = selector ?: @selector(compare:);
    return self;
}

- (instancetype)initWithKey:(NSString *)key ascending:(BOOL)ascending {
    return [self initWithKey:key ascending:ascending selector:NULL];
}

- (instancetype)initWithKey:(NSString *)key
                  ascending:(BOOL)ascending
                 comparator:(NSComparator)comparator {
    if (!comparator) FAIL_TO_INITIALIZE("the argument 'comparator' is nil");
    if (!(self = [self initWithKey:key ascending:ascending selector:NULL])) return nil;
    _selector = NULL;
    _comparator = [comparator copy];
    return self;
}

+ (instancetype)sortDescriptorWithKey:(NSString *)key ascending:(BOOL)ascending {
    return [[[self alloc] initWithKey:key ascending:ascending] autorelease];
}

+ (instancetype)sortDescriptorWithKey:(NSString *)key
                            ascending:(BOOL)ascending
                             selector:(SEL)selector {
    return [[[self alloc] initWithKey:key ascending:ascending selector:selector] autorelease];
}

+ (instancetype)sortDescriptorWithKey:(NSString *)key
                            ascending:(BOOL)ascending
                           comparator:(NSComparator)comparator {
    return [[[self alloc] initWithKey:key ascending:ascending comparator:comparator] autorelease];
}

- (void)dealloc {
    [_key release];
    [_comparator release];
    [super dealloc];
}

- (id)reversedSortDescriptor {
    Class class = [self class];
    if (_comparator) {
        return [class sortDescriptorWithKey:_key ascending:!_ascending comparator:_comparator];
    }
    return [class sortDescriptorWithKey:_key ascending:!_ascending selector:_selector];
}

static inline id value_in(NSSortDescriptor *self, id object) {
    return self->_key ? [object valueForKeyPath:self->_key] : object;
}

static inline NSComparisonResult compare_values(NSSortDescriptor *self, id left, id right) {
    NSInteger order = !!left - !!right;
    if (left && right) {
        COMPARATOR_SENDING(sending, self->_selector ?: @selector(compare:));
        order = (self->_comparator ?: sending)(left, right);
    }
    return self->_ascending ? (order > 0) - (order < 0) : (order < 0) - (order > 0);
}

- (NSComparisonResult)compareObject:(id)first toObject:(id)second {
    return compare_values(self, value_in(self, first), value_in(self, second));
}

- (NSUInteger)hash {
    return [_key hash] + _ascending;
}

- (BOOL)isEqual:(id)object {
    if (![object isKindOfClass:[NSSortDescriptor class]]) return NO;
    NSSortDescriptor *other = object;
    return objects_equal(_key, [other key]) && _ascending == [other ascending] &&
           _comparator == [other comparator] &&
           (_comparator || sel_isEqual(_selector, [other selector]));
}

- (NSString *)description {
    return
        [NSString stringWithFormat:@"(%@, %s, %s)", _key, _ascending ? "ascending" : "descending",
                                   _selector ? sel_getName(_selector) : "a comparator"];
}

- (id)copyWithZone:(__unused NSZone *)zone {
    return [self retain];
}

/// Each value is fetched once, into a row for its object, and the rows are what is sorted.
static NSArray *sorted(id<NSFastEnumeration> collection, NSArray *descriptors) {
    LOCAL_LIST(rules);
    LOCAL_LIST(objects);
    LOCAL_LIST(rows);
    list_append_all(&rules, descriptors);
    list_append_all(&objects, collection);
    if (objects.count < 2) return array_from_list(&objects);
    NSSortDescriptor **rule = list_objects(&rules);
    size_t rule_count = rules.count;
    // A subclass may compare in its own way, so it is given the objects themselves.
    Class plain = [NSSortDescriptor class];
    for (size_t i = 0; i < objects.count; i++) {
        id object = list_objects(&objects)[i];
        for (size_t j = 0; j < rule_count; j++) {
            list_append(&rows,
                        object_getClass(rule[j]) == plain ? value_in(rule[j], object) : object);
        }
        list_append(&rows, object);
    }
    FREED void *memory = reallocate(NULL, objects.count, sizeof(id));
    List order = {memory, .count = objects.count};
    for (size_t i = 0; i < order.count; i++) {
        order.slots[i] = (id)(list_objects(&rows) + i * (rule_count + 1));
    }
    list_sort(&order, ^NSComparisonResult(id first, id second) {
        id *left = (void *)first, *right = (void *)second;
        for (size_t j = 0; j < rule_count; j++) {
            NSComparisonResult result = object_getClass(rule[j]) == plain
                                            ? compare_values(rule[j], left[j], right[j])
                                            : [rule[j] compareObject:left[j] toObject:right[j]];
            if (result != NSOrderedSame) return result;
        }
        return NSOrderedSame;
    });
    // The same references, in another order.
    for (size_t i = 0; i < order.count; i++) {
        list_objects(&objects)[i] = ((id *)(void *)order.slots[i])[rule_count];
    }
    return array_from_list(&objects);
}

@end

@implementation NSArray (SortDescriptors)

- (NSArray *)sortedArrayUsingDescriptors:(NSArray *)descriptors {
    return sorted(self, descriptors);
}

@end

@implementation NSMutableArray (SortDescriptors)

- (void)sortUsingDescriptors:(NSArray *)descriptors {
    [self setArray:sorted(self, descriptors)];
}

@end

@implementation NSSet (SortDescriptors)

- (NSArray *)sortedArrayUsingDescriptors:(NSArray *)descriptors {
    return sorted(self, descriptors);
}

@end

@implementation NSOrderedSet (SortDescriptors)

- (NSArray *)sortedArrayUsingDescriptors:(NSArray *)descriptors {
    return sorted(self, descriptors);
}

@end

@implementation NSMutableOrderedSet (SortDescriptors)

- (void)sortUsingDescriptors:(NSArray *)descriptors {
    NSArray *objects = sorted(self, descriptors);
    [self removeAllObjects];
    [self addObjectsFromArray:objects];
}

@end
