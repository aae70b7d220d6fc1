#include "strings/Text.h"

#include <objc/encoding.h>

/// NSValue itself can have no ivars, because it is NSNumber's superclass. Here the bytes and
/// then the type follow the object in the same allocation.
@interface NSBytesValue : NSValue {
  @public
    size_t _size;
}
@end

static size_t size_of(NSValue *value) {
    return objc_sizeof_type([value objCType]);
}

/// Declares a copy of a value's bytes, which is freed with its scope.
#define LOCAL_BYTES(name, value, size)                   \
    FREED void *name = reallocate(NULL, (size) ?: 1, 1); \
    [value getValue:name]

@implementation NSValue

- (instancetype)initWithBytes:(const void *)bytes objCType:(const char *)type {
    if ([self class] != [NSValue class]) FAIL_TO_INITIALIZE("a subclass must override this method");
    if (!bytes || !type) FAIL_TO_INITIALIZE("the bytes or the type are NULL");
    [self release];
    size_t size = objc_sizeof_type(type), type_size = strlen(type) + 1;
    NSBytesValue *value = class_createInstance([NSBytesValue class], size + type_size);
    if (!value) fail_fatally("out of memory: cannot allocate a value of %zu bytes", size);
    value->_size = size;
    memcpy(mempcpy(object_getIndexedIvars(value), bytes, size), type, type_size);
    return value;
}

+ (NSValue *)valueWithBytes:(const void *)bytes objCType:(const char *)type {
    return [[[self alloc] initWithBytes:bytes objCType:type] autorelease];
}

+ (NSValue *)value:(const void *)bytes withObjCType:(const char *)type {
    return [self valueWithBytes:bytes objCType:type];
}

+ (NSValue *)valueWithRange:(NSRange)range {
    return [self valueWithBytes:&range objCType:@encode(NSRange)];
}

+ (NSValue *)valueWithPointer:(const void *)pointer {
    return [self valueWithBytes:&pointer objCType:@encode(void *)];
}

+ (NSValue *)valueWithNonretainedObject:(id)object {
    return [self valueWithBytes:&object objCType:@encode(id)];
}

- (const char *)objCType {
    FAIL("the value is empty; use -initWithBytes:objCType:, or override this method");
}

- (void)getValue:(void *)destination {
    (void)destination;
    FAIL("the value is empty; use -initWithBytes:objCType:, or override this method");
}

static void read_value(NSValue *self, SEL _cmd, void *destination, size_t size) {
    if (size != size_of(self)) {
        FAIL("a value of type %s takes %zu bytes, not %zu", [self objCType], size_of(self), size);
    }
    [self getValue:destination];
}

- (void)getValue:(void *)destination size:(NSUInteger)size {
    read_value(self, _cmd, destination, size);
}

- (NSRange)rangeValue {
    NSRange range;
    read_value(self, _cmd, &range, sizeof range);
    return range;
}

- (void *)pointerValue {
    void *pointer;
    read_value(self, _cmd, &pointer, sizeof pointer);
    return pointer;
}

- (id)nonretainedObjectValue {
    return [self pointerValue];
}

- (BOOL)isEqual:(id)object {
    return [self isEqualToValue:object];
}

- (BOOL)isEqualToValue:(NSValue *)other {
    if (other == self) return YES;
    if ([self isKindOfClass:[NSNumber class]]) return [(NSNumber *)self isEqualToNumber:(id)other];
    if (![other isKindOfClass:[NSValue class]] || [other isKindOfClass:[NSNumber class]] ||
        strcmp([self objCType], [other objCType]) != 0) {
        return NO;
    }
    size_t size = size_of(self);
    LOCAL_BYTES(mine, self, size);
    LOCAL_BYTES(theirs, other, size);
    return memcmp(mine, theirs, size) == 0;
}

- (NSUInteger)hash {
    size_t size = size_of(self);
    LOCAL_BYTES(bytes, self, size);
    return text_hash(ascii_text(bytes, size));
}

- (NSString *)description {
    const char *type = [self objCType];
    if (strcmp(type, @encode(NSRange)) == 0) {
        return [@"NSRange: " stringByAppendingString:NSStringFromRange([self rangeValue])];
    }
    size_t size = size_of(self);
    LOCAL_BYTES(bytes, self, size);
    return [NSString stringWithFormat:@"(%s) %@", type, [NSData dataWithBytes:bytes length:size]];
}

- (id)copyWithZone:(NSZone *)zone {
    (void)zone;
    return [self retain];
}

@end

@implementation NSBytesValue

/// `[[value class] alloc]` gives an ordinary NSValue.
+ (instancetype)allocWithZone:(NSZone *)zone {
    return (id)[NSValue allocWithZone:zone];
}

- (const char *)objCType {
    return (const char *)object_getIndexedIvars(self) + _size;
}

- (void)getValue:(void *)destination {
    REQUIRE_NONNULL(destination);
    memcpy(destination, object_getIndexedIvars(self), _size);
}

@end
