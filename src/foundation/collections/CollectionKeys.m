// Key-value coding for collections.
#include "Arrays.h"
#include "Keys.h"
#include "strings/Strings.h"

static bool is_operator(NSString *key) {
    return [key hasPrefix:@"@"];
}

/// The values of the objects for a key or a path. `missing`, unless nil too, stands in for nil.
static NSArray *gather(id objects, SEL getter, NSString *key, id missing) {
    LOCAL_LIST(values);
    for (id object in objects) {
        id value = ((id(*)(id, SEL, id))(void *)objc_msgSend)(object, getter, key) ?: missing;
        if (value) list_append(&values, value);
    }
    return array_from_list(&values);
}

static NSArray *flattened(NSArray *collections) {
    LOCAL_LIST(objects);
    for (id collection in collections) list_append_all(&objects, collection);
    return array_from_list(&objects);
}

static NSArray *distinct(NSArray *objects) {
    return [[[[NSOrderedSet orderedSetWithArray:objects] array] copy] autorelease];
}

/// Exact for 64-bit integers, which a double is not.
static long double sum_of(NSArray *values) {
    long double sum = 0;
    for (id value in values) {
        char type = [value isKindOfClass:[NSNumber class]] ? *[value objCType] : 'd';
        if (type == 'Q') {
            sum += [value unsignedLongLongValue];
        } else if (type == 'q') {
            sum += [value longLongValue];
        } else {
            sum += [value doubleValue];
        }
    }
    return sum;
}

static NSNumber *boxed(long double number) {
    bool is_whole = number >= -0x1p63L && number < 0x1p63L && number == (long long)number;
    return is_whole ? @((long long)number) : @((double)number);
}

static id extreme(NSArray *values, NSComparisonResult wanted) {
    id best = nil;
    for (id value in values) {
        if (!best || [(NSNumber *)value compare:best] == wanted) best = value;
    }
    return best;
}

/// `path` starts with an operator.
static id operate(id self, SEL _cmd, NSString *path) {
    KeyPath keys = split_path(path);
    NSString *name = keys.first, *rest = keys.rest;
    if ([name isEqual:@"@count"]) return @([self count]);
    if (!rest) return [self valueForKey:path];
    NSArray *values = gather(self, @selector(valueForKeyPath:), rest, nil);
    bool is_set = [self isKindOfClass:[NSSet class]];
    if ([name isEqual:@"@sum"]) return boxed(sum_of(values));
    if ([name isEqual:@"@avg"]) return [values count] ? boxed(sum_of(values) / [self count]) : nil;
    if ([name isEqual:@"@min"]) return extreme(values, NSOrderedAscending);
    if ([name isEqual:@"@max"]) return extreme(values, NSOrderedDescending);
    if ([name isEqual:@"@unionOfObjects"]) return values;
    if ([name isEqual:@"@unionOfArrays"] || [name isEqual:@"@unionOfSets"]) {
        return flattened(values);
    }
    if ([name isEqual:@"@distinctUnionOfArrays"] || [name isEqual:@"@distinctUnionOfSets"]) {
        values = flattened(values);
    } else if (![name isEqual:@"@distinctUnionOfObjects"]) {
        FAIL("there is no operator %s", [name UTF8String]);
    }
    return is_set ? [NSSet setWithArray:values] : distinct(values);
}

/// `result` makes a collection of the class's kind from `values`. A key that starts with @ asks
/// the collection itself.
#define KEY_METHODS(missing, result)                                                         \
    -(id)valueForKey:(NSString *)key {                                                       \
        REQUIRE_NONNULL(key);                                                                \
        if (is_operator(key)) return [super valueForKey:[key substringFromIndex:1]];         \
        GUARD_NESTING;                                                                       \
        NSArray *values = gather(self, _cmd, key, missing);                                  \
        return result;                                                                       \
    }                                                                                        \
    -(id)valueForKeyPath:(NSString *)path {                                                  \
        return is_operator(path) ? operate(self, _cmd, path) : [super valueForKeyPath:path]; \
    }                                                                                        \
    -(void)setValue:(id)value forKey:(NSString *)key {                                       \
        GUARD_NESTING;                                                                       \
        for (id object in self) [object setValue:value forKey:key];                          \
    }

@implementation NSArray (NSKeyValueCoding)
KEY_METHODS([NSNull null], values)
@end

@implementation NSSet (NSKeyValueCoding)
KEY_METHODS(nil, [NSSet setWithArray:values])
@end

@implementation NSOrderedSet (NSKeyValueCoding)
KEY_METHODS(nil, [NSOrderedSet orderedSetWithArray:values])
@end

@implementation NSNull (NSKeyValueCoding)

/// So that a path can go on through the gaps in an array.
- (id)valueForUndefinedKey:(__unused NSString *)key {
    return self;
}

@end
