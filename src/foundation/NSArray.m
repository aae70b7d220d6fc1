#include "Arrays.h"
#include "StringSupport.h"

static Class array_class, mutable_array_class;

NSArray *array_from_list(List *list) {
    NSArray *array = [NSArray new];
    list_swap(&array->_list, list);
    return [array autorelease];
}

@implementation NSArray

+ (void)initialize {
    if (self != [NSArray class]) return;
    array_class = self;
    // By name, since a message would wait for a thread that is initialising the subclass.
    mutable_array_class = (Class)objc_getRequiredClass("NSMutableArray");
}

- (void)dealloc {
    list_clear(&_list);
    [super dealloc];
}

#pragma mark Making

/// Sends nothing, so that a subclass's initialisers can call any of those here.
static bool set_up(NSArray *self) {
    Class class = object_getClass(self);
    return self->_isPlain = class == array_class || class == mutable_array_class;
}

static id initialize_from_list(NSArray *self, List *list) {
    if (!set_up(self)) return [self initWithObjects:list_objects(list) count:list->count];
    list_swap(&self->_list, list);
    return self;
}

- (instancetype)init {
    set_up(self);
    return self;
}

- (instancetype)initWithObjects:(const id[])objects count:(NSUInteger)count {
    if (count > 0 && !objects) FAIL_TO_INITIALIZE("the argument 'objects' is NULL");
    for (NSUInteger index = 0; index < count; index++) {
        if (!objects[index]) FAIL_TO_INITIALIZE("the object at index %lu is nil", index);
    }
    if (set_up(self) || ![self isKindOfClass:mutable_array_class]) {
        list_append_objects(&_list, objects, count);
    } else {
        for (NSUInteger i = 0; i < count; i++) [(NSMutableArray *)self addObject:objects[i]];
    }
    return self;
}

- (instancetype)initWithObjects:(id)first, ... {
    LIST_OF_ARGUMENTS(objects, first);
    return initialize_from_list(self, &objects);
}

- (instancetype)initWithArray:(NSArray *)array {
    return [self initWithArray:array copyItems:NO];
}

- (instancetype)initWithArray:(NSArray *)array copyItems:(BOOL)copiesItems {
    LOCAL_LIST(objects);
    if (copiesItems) {
        for (id object in array) {
            id copy = [object copyWithZone:NULL];
            if (!copy) FAIL_TO_INITIALIZE("the copy of the object at index %zu is nil", objects.count);
            list_append_retained(&objects, copy);
        }
    } else {
        list_append_all(&objects, array);
    }
    return initialize_from_list(self, &objects);
}

+ (instancetype)array {
    return [[[self alloc] init] autorelease];
}

+ (instancetype)arrayWithObject:(id)object {
    return [self arrayWithObjects:&object count:1];
}

+ (instancetype)arrayWithObjects:(const id[])objects count:(NSUInteger)count {
    return [[[self alloc] initWithObjects:objects count:count] autorelease];
}

+ (instancetype)arrayWithObjects:(id)first, ... {
    LIST_OF_ARGUMENTS(objects, first);
    return [initialize_from_list([self alloc], &objects) autorelease];
}

+ (instancetype)arrayWithArray:(NSArray *)array {
    return [[[self alloc] initWithArray:array] autorelease];
}

- (id)copyWithZone:(NSZone *)zone {
    if (object_getClass(self) == array_class) return [self retain];
    return [[NSArray allocWithZone:zone] initWithArray:self];
}

- (id)mutableCopyWithZone:(NSZone *)zone {
    return [[NSMutableArray allocWithZone:zone] initWithArray:self];
}

#pragma mark What a subclass may override

- (NSUInteger)count {
    return _list.count;
}

- (id)objectAtIndex:(NSUInteger)index {
    require_index(self, _cmd, index, _list.count);
    return _list.slots[_list.first + index];
}

#pragma mark Reading

static inline NSUInteger count_of(NSArray *array) {
    return array && array->_isPlain ? array->_list.count : [array count];
}

/// For a subclass it is empty, so that `object_in` always asks.
static inline const List *list_if_plain(NSArray *array) {
    static const List empty;
    return array->_isPlain ? &array->_list : &empty;
}

static inline id object_in(NSArray *array, const List *list, NSUInteger index) {
    bool is_listed = __builtin_expect(index < list->count, true);
    return is_listed ? list->slots[list->first + index] : [array objectAtIndex:index];
}

static inline id object_at(NSArray *array, NSUInteger index) {
    return object_in(array, list_if_plain(array), index);
}

- (id)objectAtIndexedSubscript:(NSUInteger)index {
    return object_at(self, index);
}

- (id)firstObject {
    return count_of(self) ? object_at(self, 0) : nil;
}

- (id)lastObject {
    NSUInteger count = count_of(self);
    return count ? object_at(self, count - 1) : nil;
}

- (void)getObjects:(id[])objects range:(NSRange)range {
    require_range(self, _cmd, range, "count", count_of(self));
    for (NSUInteger i = 0; i < range.length; i++) objects[i] = object_at(self, range.location + i);
}

- (BOOL)containsObject:(id)object {
    return [self indexOfObject:object] != NSNotFound;
}

- (NSUInteger)indexOfObject:(id)object {
    return [self indexOfObject:object inRange:NSMakeRange(0, count_of(self))];
}

- (NSUInteger)indexOfObject:(id)object inRange:(NSRange)range {
    require_range(self, _cmd, range, "count", count_of(self));
    if (!object) return NSNotFound;
    SEL selector = @selector(isEqual:);
    BOOL (*is_equal)(id, SEL, id) =
        (void *)class_getMethodImplementation(object_getClass(object), selector);
    const List *list = list_if_plain(self);
    for (NSUInteger index = range.location; index < NSMaxRange(range); index++) {
        id element = object_in(self, list, index);
        if (element == object || is_equal(object, selector, element)) return index;
    }
    return NSNotFound;
}

- (NSUInteger)indexOfObjectIdenticalTo:(id)object {
    for (NSUInteger index = 0, count = count_of(self); index < count; index++) {
        if (object_at(self, index) == object) return index;
    }
    return NSNotFound;
}

- (NSUInteger)indexOfObjectPassingTest:(BOOL (^)(id, NSUInteger, BOOL *))test {
    REQUIRE_NONNULL(test);
    __block NSUInteger found = NSNotFound;
    [self enumerateObjectsUsingBlock:^(id object, NSUInteger index, BOOL *stop) {
        if (!test(object, index, stop)) return;
        found = index;
        *stop = YES;
    }];
    return found;
}

- (NSUInteger)hash {
    return count_of(self);
}

- (BOOL)isEqual:(id)object {
    return [self isEqualToArray:object];
}

- (BOOL)isEqualToArray:(NSArray *)other {
    if (other == self) return YES;
    NSUInteger count = count_of(self);
    if (![other isKindOfClass:array_class] || count_of(other) != count) return NO;
    for (NSUInteger index = 0; index < count; index++) {
        if (!objects_equal(object_at(self, index), object_at(other, index))) return NO;
    }
    return YES;
}

- (NSString *)description {
    return describe_collection(self);
}

#pragma mark Enumerating

- (NSUInteger)countByEnumeratingWithState:(NSFastEnumerationState *)state
                                  objects:(id[])buffer
                                    count:(NSUInteger)capacity {
    NSUInteger start = state->state, count = count_of(self);
    state->mutationsPtr = &_mutations;
    // The loop checks before each object, and so would miss a removal in its last turn.
    if (start > count) objc_enumerationMutation(self);
    if (start >= count) return 0;
    NSUInteger given = _isPlain ? count - start : MIN(count - start, capacity);
    if (!_isPlain) [self getObjects:buffer range:NSMakeRange(start, given)];
    state->itemsPtr = _isPlain ? list_objects(&_list) + start : buffer;
    state->state += given;
    return given;
}

- (NSEnumerator *)objectEnumerator {
    __block NSUInteger index = 0;
    return enumerator_with_block(^id {
        if (index < count_of(self)) return object_at(self, index++);
        index = NSNotFound;
        return nil;
    });
}

/// Programs go backwards so that they can remove objects on the way.
- (NSEnumerator *)reverseObjectEnumerator {
    __block NSUInteger left = count_of(self);
    return enumerator_with_block(^id {
        left = MIN(left, count_of(self));
        return left ? object_at(self, --left) : nil;
    });
}

- (void)enumerateObjectsUsingBlock:(void (^)(id, NSUInteger, BOOL *))block {
    [self enumerateObjectsWithOptions:0 usingBlock:block];
}

/// The block may replace objects. Going backwards, it may also remove the one that it was given.
- (void)enumerateObjectsWithOptions:(NSEnumerationOptions)options
                         usingBlock:(void (^)(id, NSUInteger, BOOL *))block {
    REQUIRE_NONNULL(block);
    BOOL stop = NO;
    NSUInteger count = count_of(self);
    const List *list = list_if_plain(self);
    if (options & NSEnumerationReverse) {
        while (count-- > 0 && !stop) block(object_in(self, list, count), count, &stop);
        return;
    }
    for (NSUInteger index = 0; index < count && !stop; index++) {
        if (list->count != count) require_unchanged(self, [self count], count);
        block(object_in(self, list, index), index, &stop);
    }
}

- (void)makeObjectsPerformSelector:(SEL)selector {
    for (id object in self) [object performSelector:selector];
}

- (void)makeObjectsPerformSelector:(SEL)selector withObject:(id)argument {
    for (id object in self) [object performSelector:selector withObject:argument];
}

#pragma mark Deriving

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
    return string_from_text(buffer_text(&joined));
}

@end
