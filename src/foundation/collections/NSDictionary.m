#include "Dictionaries.h"
#include "Keys.h"
#include "List.h"

static Class dictionary_class, mutable_dictionary_class;

@implementation NSDictionary

+ (void)initialize {
    if (self != [NSDictionary class]) return;
    dictionary_class = self;
    // By name, since a message would wait for a thread that is initialising the subclass.
    mutable_dictionary_class = (Class)objc_getRequiredClass("NSMutableDictionary");
}

- (void)dealloc {
    table_clear(&_table);
    [super dealloc];
}

#pragma mark Making

/// Unlike `isKindOfClass:`, which a proxy passes on, this shows that the ivars can be read.
static bool is_plain(id object) {
    Class class = object_getClass(object);
    return class == dictionary_class || class == mutable_dictionary_class;
}

/// Sends nothing, so that a subclass's initialisers can call any of those here.
static bool set_up(NSDictionary *self) {
    return self->_isPlain = is_plain(self);
}

static id initialize_from_lists(NSDictionary *self, SEL _cmd, List *objects, List *keys) {
    if (objects->count != keys->count) {
        FAIL_TO_INITIALIZE("there are %zu objects but %zu keys", objects->count, keys->count);
    }
    return [self initWithObjects:list_objects(objects)
                         forKeys:list_objects(keys)
                           count:keys->count];
}

static id initialize_from_pairs(NSDictionary *self, SEL _cmd, const List *pairs) {
    LOCAL_LIST(objects);
    LOCAL_LIST(keys);
    for (size_t i = 0; i < pairs->count; i++) {
        list_append(i % 2 ? &keys : &objects, list_objects(pairs)[i]);
    }
    return initialize_from_lists(self, _cmd, &objects, &keys);
}

- (instancetype)init {
    set_up(self);
    return self;
}

- (instancetype)initWithObjects:(const id[])objects
                        forKeys:(const id<NSCopying>[])keys
                          count:(NSUInteger)count {
    require_objects(self, _cmd, keys, count, "key");
    require_objects(self, _cmd, objects, count, "object");
    if (set_up(self) || ![self isKindOfClass:mutable_dictionary_class]) {
        SCOPED id unfinished = self;
        table_reserve(&_table, count);
        for (NSUInteger i = 0; i < count; i++) store_entry(self, _cmd, keys[i], objects[i]);
        unfinished = nil;
    } else {
        self = [(NSMutableDictionary *)self initWithCapacity:count];
        for (NSUInteger i = 0; i < count; i++) [(id)self setObject:objects[i] forKey:keys[i]];
    }
    return self;
}

- (instancetype)initWithObjects:(NSArray *)objects forKeys:(NSArray *)keys {
    LOCAL_LIST(object_list);
    LOCAL_LIST(key_list);
    list_append_all(&object_list, objects);
    list_append_all(&key_list, keys);
    return initialize_from_lists(self, _cmd, &object_list, &key_list);
}

- (instancetype)initWithObjectsAndKeys:(id)first, ... {
    LIST_OF_ARGUMENTS(pairs, first);
    return initialize_from_pairs(self, _cmd, &pairs);
}

- (instancetype)initWithDictionary:(NSDictionary *)other {
    return [self initWithDictionary:other copyItems:NO];
}

- (instancetype)initWithDictionary:(NSDictionary *)other copyItems:(BOOL)copiesItems {
    if (!copiesItems && set_up(self) && is_plain(other)) {
        table_copy(&_table, &other->_table);
        return self;
    }
    LOCAL_LIST(objects);
    LOCAL_LIST(keys);
    SCOPED id unfinished = self;
    for (id key in other) {
        id object = [other objectForKey:key];
        id item = copiesItems ? [object copyWithZone:NULL] : [object retain];
        list_append_retained(&objects, item);
        list_append(&keys, key);
    }
    unfinished = nil;
    return initialize_from_lists(self, _cmd, &objects, &keys);
}

+ (instancetype)dictionary {
    return [[[self alloc] init] autorelease];
}

+ (instancetype)dictionaryWithObject:(id)object forKey:(id<NSCopying>)key {
    return [self dictionaryWithObjects:&object forKeys:&key count:1];
}

+ (instancetype)dictionaryWithObjects:(const id[])objects
                              forKeys:(const id<NSCopying>[])keys
                                count:(NSUInteger)count {
    return [[[self alloc] initWithObjects:objects forKeys:keys count:count] autorelease];
}

+ (instancetype)dictionaryWithObjects:(NSArray *)objects forKeys:(NSArray *)keys {
    return [[[self alloc] initWithObjects:objects forKeys:keys] autorelease];
}

+ (instancetype)dictionaryWithObjectsAndKeys:(id)first, ... {
    LIST_OF_ARGUMENTS(pairs, first);
    return [initialize_from_pairs([self alloc], _cmd, &pairs) autorelease];
}

+ (instancetype)dictionaryWithDictionary:(NSDictionary *)other {
    return [[[self alloc] initWithDictionary:other] autorelease];
}

- (id)copyWithZone:(NSZone *)zone {
    if (object_getClass(self) == dictionary_class) return [self retain];
    return [[NSDictionary allocWithZone:zone] initWithDictionary:self];
}

- (id)mutableCopyWithZone:(NSZone *)zone {
    return [[NSMutableDictionary allocWithZone:zone] initWithDictionary:self];
}

#pragma mark What a subclass may override

- (NSUInteger)count {
    return _table.count;
}

- (id)objectForKey:(id)key {
    Entry *entry = table_find(&_table, key);
    return entry ? entry->value : nil;
}

- (NSEnumerator *)keyEnumerator {
    return table_key_enumerator(&_table, self);
}

#pragma mark Reading

- (id)objectForKeyedSubscript:(id)key {
    return [self objectForKey:key];
}

- (id)valueForKey:(NSString *)key {
    id object = [self objectForKey:key];
    if (object || ![key isKindOfClass:[NSString class]] || ![key hasPrefix:@"@"]) return object;
    // Data has keys such as "@id" too, and one that is missing is no error.
    NSString *name = [key substringFromIndex:1];
    return find_accessor(&(Accessor){0}, self, name, false) ? [super valueForKey:name] : nil;
}

- (void)getObjects:(id[])objects andKeys:(id[])keys {
    [self getObjects:objects andKeys:keys count:[self count]];
}

- (void)getObjects:(id[])objects andKeys:(id[])keys count:(NSUInteger)capacity {
    if (capacity == 0) return;
    __block NSUInteger index = 0;
    [self enumerateKeysAndObjectsUsingBlock:^(id key, id object, BOOL *stop) {
        if (objects) objects[index] = object;
        if (keys) keys[index] = key;
        *stop = ++index == capacity;
    }];
}

- (NSUInteger)hash {
    return [self count];
}

- (BOOL)isEqual:(id)object {
    return [self isEqualToDictionary:object];
}

- (BOOL)isEqualToDictionary:(NSDictionary *)other {
    if (other == self) return YES;
    if (![other isKindOfClass:dictionary_class] || [other count] != [self count]) return NO;
    GUARD_NESTING;
    __block BOOL is_equal = YES;
    [self enumerateKeysAndObjectsUsingBlock:^(id key, id object, BOOL *stop) {
        id theirs = [other objectForKey:key];
        is_equal = theirs && objects_equal(object, theirs);
        *stop = !is_equal;
    }];
    return is_equal;
}

- (NSString *)description {
    return describe_collection(self);
}

#pragma mark Enumerating

- (NSUInteger)countByEnumeratingWithState:(NSFastEnumerationState *)state
                                  objects:(id[])buffer
                                    count:(NSUInteger)capacity {
    if (_isPlain) return table_enumerate(&_table, state, buffer, capacity);
    state->mutationsPtr = &_table.mutations;
    return enumerate_by_selector(self, @selector(keyEnumerator), state, buffer, capacity);
}

- (NSEnumerator *)objectEnumerator {
    NSEnumerator *keys = [self keyEnumerator];
    return enumerator_with_block(^id {
        id key = [keys nextObject];
        return key ? [self objectForKey:key] : nil;
    });
}

- (void)enumerateKeysAndObjectsWithOptions:(NSEnumerationOptions)options
                                usingBlock:(void (^)(id, id, BOOL *))block {
    (void)options;
    [self enumerateKeysAndObjectsUsingBlock:block];
}

- (void)enumerateKeysAndObjectsUsingBlock:(void (^)(id, id, BOOL *))block {
    REQUIRE_NONNULL(block);
    if (_isPlain) return table_walk(&_table, self, block);
    LOCAL_LIST(keys);
    list_append_all(&keys, self);
    BOOL stop = NO;
    for (size_t i = 0; i < keys.count && !stop; i++) {
        id key = list_objects(&keys)[i], object = [self objectForKey:key];
        if (object) block(key, object, &stop);
    }
}

@end
