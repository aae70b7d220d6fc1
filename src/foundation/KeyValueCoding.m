// Key-value coding for any object: calling an accessor, and boxing what passes through it.
#include "Keys.h"
#include "strings/Strings.h"

#include <objc/encoding.h>

NSExceptionName const NSUndefinedKeyException = @"NSUnknownKeyException";

typedef struct {
    double first, second;
} Pair;

typedef struct {
    Pair first, second;
} Quad;

/// Each type that a method can be called with, and its name below.
#define PASSED_TYPES(X) \
    X(uint64_t, word) X(float, single) X(double, real) X(NSRange, range) X(Pair, pair) X(Quad, quad)

/// Both CPUs pass any integer or pointer in a whole register, and are little-endian.
typedef union {
#define MEMBER(Type, name) Type name;
    PASSED_TYPES(MEMBER)
    id object;
} Slot;

typedef enum {
#define CASE(Type, name) AS_##name,
    PASSED_TYPES(CASE)
} Passing;

#define NUMBER_TYPES(X)                                     \
    X('c', signed char, charValue, word)                    \
    X('s', short, shortValue, word)                         \
    X('i', int, intValue, word)                             \
    X('l', long, longValue, word)                           \
    X('q', long long, longLongValue, word)                  \
    X('B', bool, boolValue, word)                           \
    X('C', unsigned char, unsignedCharValue, word)          \
    X('S', unsigned short, unsignedShortValue, word)        \
    X('I', unsigned, unsignedIntValue, word)                \
    X('L', unsigned long, unsignedLongValue, word)          \
    X('Q', unsigned long long, unsignedLongLongValue, word) \
    X('f', float, floatValue, single)                       \
    X('d', double, doubleValue, real)

static inline bool is_object(const char *type) {
    return *type == '@' || *type == '#';
}

__attribute__((noreturn, cold)) static void fail_for_type(id self, SEL _cmd, NSString *key,
                                                          const char *type) {
    FAIL("the key '%s' has the type %.*s, which key-value coding cannot pass", [key UTF8String],
         (int)(objc_skip_typespec(type) - type), type);
}

/// Appends the letters of a struct's members, through those of its inner structs, as far as they
/// fit.
static void flatten(const char *type, char letters[static 8]) {
    if (*type != '{') {
        if (strlen(letters) < 7) strncat(letters, type, 1);
        return;
    }
    for (type += strcspn(type, "=}"), type += *type == '='; *type && *type != '}';) {
        flatten(type, letters);
        type = objc_skip_typespec(type);
    }
}

static inline Passing passing_of(id self, SEL _cmd, NSString *key, const char *type) {
    switch (*type) {
#define PASS(letter, Type, getter, member) case letter: return AS_##member;
        NUMBER_TYPES(PASS)
    case '@': case '#': return AS_word;
    }
    char letters[8] = "";
    flatten(type, letters);
    if (strlen(letters) == 2 && strspn(letters, "qQ") == 2) return AS_range;
    if (strcmp(letters, "dd") == 0) return AS_pair;
    if (strcmp(letters, "dddd") == 0) return AS_quad;
    fail_for_type(self, _cmd, key, type);
}

static id box(id self, SEL _cmd, NSString *key, const char *type, const void *bytes) {
    switch (*type) {
#define BOX(letter, Type, getter, member)      \
    case letter: {                             \
        Type number;                           \
        memcpy(&number, bytes, sizeof number); \
        return @(number);                      \
    }
        NUMBER_TYPES(BOX)
    case '{': {
        FREED void *alone = strndup(type, (size_t)(objc_skip_typespec(type) - type));
        return [NSValue valueWithBytes:bytes objCType:alone];
    }
    }
    fail_for_type(self, _cmd, key, type);
}

/// A string stands for the number that it spells. BOOL is a char, for which "YES" must work too.
static inline NSNumber *as_number(char letter, id value) {
    if (letter == 'f' || letter == 'd' || letter == 'i' || letter == 'q' || letter == 'B') {
        return value;
    }
    if (![value isKindOfClass:[NSString class]]) return value;
    return @([value longLongValue] ?: (letter == *@encode(BOOL) && [value boolValue]));
}

/// False if the type is no number. An integer is extended to the whole word.
static bool unbox_number(const char *type, NSNumber *value, Slot *slot) {
    switch (*type) {
#define UNBOX(letter, Type, getter, member) \
    case letter: slot->member = (Type)[as_number(letter, value) getter]; return true;
        NUMBER_TYPES(UNBOX)
    }
    return false;
}

/// Out of line, so that the step to the rest of a path is a tail call, and any length fits the
/// stack.
__attribute__((noinline)) KeyPath split_path(NSString *path) {
    LOCAL_TEXT(text, path);
    size_t dot = 0;
    while (dot < text.length && text_at(text, dot) != '.') dot++;
    if (dot == text.length) return (KeyPath){path, nil};
    NSString *rest = new_substring(path, text_slice(text, dot + 1, text.length - dot - 1));
    return (KeyPath){string_from_text(text_slice(text, 0, dot)), objc_autorelease(rest)};
}

@implementation NSObject (NSKeyValueCoding)

+ (BOOL)accessInstanceVariablesDirectly {
    return YES;
}

- (id)valueForKey:(NSString *)key {
    REQUIRE_NONNULL(key);
    Accessor accessor;
    if (!find_accessor(&accessor, self, key, false)) return [self valueForUndefinedKey:key];
    const char *type = accessor.type;
    if (accessor.ivar) {
        if (is_object(type)) return object_getIvar(self, accessor.ivar);
        return box(self, _cmd, key, type, (char *)self + ivar_getOffset(accessor.ivar));
    }
    Slot slot;
    switch (passing_of(self, _cmd, key, type)) {
#define GET(Type, name)                                                                   \
    case AS_##name:                                                                       \
        slot.name = ((Type(*)(id, SEL))(void *)accessor.method)(self, accessor.selector); \
        break;
        PASSED_TYPES(GET)
    }
    return is_object(type) ? slot.object : box(self, _cmd, key, type, &slot);
}

static void set_ivar(id self, SEL _cmd, NSString *key, Accessor accessor, id value) {
    if (*accessor.type == '@') return object_setIvarWithStrongDefault(self, accessor.ivar, value);
    void *place = (char *)self + ivar_getOffset(accessor.ivar);
    if (*accessor.type == '{') return [value getValue:place size:objc_sizeof_type(accessor.type)];
    Slot slot = {.object = value};
    if (!is_object(accessor.type) && !unbox_number(accessor.type, value, &slot)) {
        fail_for_type(self, _cmd, key, accessor.type);
    }
    memcpy(place, &slot, objc_sizeof_type(accessor.type));
}

- (void)setValue:(id)value forKey:(NSString *)key {
    REQUIRE_NONNULL(key);
    Accessor accessor;
    if (!find_accessor(&accessor, self, key, true)) {
        return [self setValue:value forUndefinedKey:key];
    }
    const char *type = accessor.type;
    if (!value && !is_object(type)) return [self setNilValueForKey:key];
    if (accessor.ivar) return set_ivar(self, _cmd, key, accessor, value);
    Passing passing = passing_of(self, _cmd, key, type);
    Slot slot = {.object = value};
    if (!is_object(type) && !unbox_number(type, value, &slot)) {
        [value getValue:&slot size:objc_sizeof_type(type)];
    }
    switch (passing) {
#define SET(Type, name)                                                                    \
    case AS_##name:                                                                        \
        return ((void (*)(id, SEL, Type))(void *)accessor.method)(self, accessor.selector, \
                                                                  slot.name);
        PASSED_TYPES(SET)
    }
}

- (id)valueForKeyPath:(NSString *)path {
    REQUIRE_NONNULL(path);
    KeyPath keys = split_path(path);
    id value = [self valueForKey:keys.first];
    return keys.rest ? [value valueForKeyPath:keys.rest] : value;
}

- (void)setValue:(id)value forKeyPath:(NSString *)path {
    REQUIRE_NONNULL(path);
    KeyPath keys = split_path(path);
    if (!keys.rest) return [self setValue:value forKey:path];
    [[self valueForKey:keys.first] setValue:value forKeyPath:keys.rest];
}

- (NSDictionary *)dictionaryWithValuesForKeys:(NSArray *)keys {
    NSMutableDictionary *values = [NSMutableDictionary dictionary];
    for (NSString *key in keys) values[key] = [self valueForKey:key] ?: [NSNull null];
    return [[values copy] autorelease];
}

- (void)setValuesForKeysWithDictionary:(NSDictionary *)values {
    [values enumerateKeysAndObjectsUsingBlock:^(NSString *key, id value, __unused BOOL *stop) {
        [self setValue:value == [NSNull null] ? nil : value forKey:key];
    }];
}

- (id)valueForUndefinedKey:(NSString *)key {
    fail_in_method(NSUndefinedKeyException, self, _cmd,
                   "this class is not key value coding-compliant for the key %s", [key UTF8String]);
}

- (void)setValue:(__unused id)value forUndefinedKey:(NSString *)key {
    fail_in_method(NSUndefinedKeyException, self, _cmd,
                   "this class is not key value coding-compliant for the key %s", [key UTF8String]);
}

- (void)setNilValueForKey:(NSString *)key {
    FAIL("nil cannot be the value of the key %s, which is not an object", [key UTF8String]);
}

@end
