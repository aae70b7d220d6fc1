#include "Arrays.h"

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

/// Unlike `isKindOfClass:`, which a proxy passes on, this shows that the ivars can be read.
static bool is_plain(id object) {
    Class class = object_getClass(object);
    return class == array_class || class == mutable_array_class;
}

/// Sends nothing, so that a subclass's initialisers can call any of those here.
static bool set_up(NSArray *self) {
    return self->_isPlain = is_plain(self);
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
    require_objects(self, _cmd, objects, count, "object");
    if (set_up(self) || ![self isKindOfClass:mutable_array_class]) {
        list_append_objects(&_list, objects, count);
    } else {
        self = [(NSMutableArray *)self initWithCapacity:count];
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
    SCOPED id unfinished = self;
    if (copiesItems) {
        for (id object in array) {
            id copy = [object copyWithZone:NULL];
            if (!copy) FAIL("the copy of object %zu is nil", objects.count);
            list_append_retained(&objects, copy);
        }
    } else {
        list_append_all(&objects, array);
    }
    unfinished = nil;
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

- (void)getObjects:(id[])objects {
    [self getObjects:objects range:NSMakeRange(0, count_of(self))];
}

- (void)getObjects:(id[])objects range:(NSRange)range {
    require_range(self, _cmd, range, "count", count_of(self));
    if (_isPlain && range.length > 0) {
        memcpy(objects, list_objects(&_list) + range.location, range.length * sizeof(id));
        return;
    }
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
    Walk walk = start_walk(self);
    NSUInteger index = range.location;
    for (; index < NSMaxRange(range) && is_in_place(&walk); index++) {
        id element = walk.objects[index];
        if (element == object || is_equal(object, selector, element)) return index;
    }
    for (; index < NSMaxRange(range); index++) {
        id element = [self objectAtIndex:index];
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
    return [self indexOfObjectWithOptions:0 passingTest:test];
}

- (NSUInteger)indexOfObjectWithOptions:(NSEnumerationOptions)options
                           passingTest:(BOOL (^)(id, NSUInteger, BOOL *))test {
    REQUIRE_NONNULL(test);
    __block NSUInteger found = NSNotFound;
    [self enumerateObjectsWithOptions:options usingBlock:^(id object, NSUInteger i, BOOL *stop) {
        if (!test(object, i, stop)) return;
        found = i;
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
    if (![other isKindOfClass:array_class] || [other count] != count) return NO;
    GUARD_NESTING;
    bool is_readable = is_plain(other);
    for (NSUInteger index = 0; index < count; index++) {
        id theirs = is_readable ? object_at(other, index) : [other objectAtIndex:index];
        if (!objects_equal(object_at(self, index), theirs)) return NO;
    }
    return YES;
}

- (NSString *)description {
    return describe_collection(self);
}

- (NSUInteger)countByEnumeratingWithState:(NSFastEnumerationState *)state
                                  objects:(id[])buffer
                                    count:(NSUInteger)capacity {
    NSUInteger start = state->state, count = count_of(self);
    state->mutationsPtr = &_mutations;
    // The loop would miss a removal in its last turn, and any change to a subclass's own contents.
    if (start > 0) require_unchanged(self, count, state->extra[0]);
    state->extra[0] = count;
    if (start == count) return 0;
    NSUInteger given = _isPlain ? count - start : MIN(count - start, capacity);
    if (!_isPlain) [self getObjects:buffer range:NSMakeRange(start, given)];
    state->itemsPtr = _isPlain ? list_objects(&_list) + start : buffer;
    state->state += given;
    return given;
}

@end
