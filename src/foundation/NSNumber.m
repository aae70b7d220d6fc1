#include "Support.h"

#include <string.h>

#pragma mark Values

typedef enum {
    /// An instance that none of the initialisers here has set up.
    KIND_NONE,
    KIND_INT8,
    KIND_INT16,
    KIND_INT32,
    KIND_INT64,
    KIND_UINT8,
    KIND_UINT16,
    KIND_UINT32,
    KIND_UINT64,
    /// Apart from KIND_UINT8, since programs tell booleans by comparing with @YES and @NO.
    KIND_BOOL,
    KIND_FLOAT,
    KIND_DOUBLE,
} Kind;

static const struct {
    const char *encoding;
    size_t size;
} kinds[] = {
    [KIND_INT8] = {"c", 1},   [KIND_INT16] = {"s", 2},  [KIND_INT32] = {"i", 4},
    [KIND_INT64] = {"q", 8},  [KIND_UINT8] = {"C", 1},  [KIND_UINT16] = {"S", 2},
    [KIND_UINT32] = {"I", 4}, [KIND_UINT64] = {"Q", 8}, [KIND_FLOAT] = {"f", 4},
    [KIND_DOUBLE] = {"d", 8}, [KIND_BOOL] = {@encode(BOOL), 1},
};

/// The bits are those of an integer extended to 64 bits, or of a double, even for a float.
typedef struct {
    Kind kind;
    uint64_t bits;
} Value;

static bool is_real(Kind kind) {
    return kind >= KIND_FLOAT;
}

static bool is_signed(Kind kind) {
    return kind <= KIND_INT64;
}

#define KIND_OF(scalar)                              \
    _Generic((scalar),                               \
        signed char: KIND_INT8,                      \
        short: KIND_INT16,                           \
        int: KIND_INT32,                             \
        long: KIND_INT64,                            \
        long long: KIND_INT64,                       \
        unsigned char: KIND_UINT8,                   \
        unsigned short: KIND_UINT16,                 \
        unsigned: KIND_UINT32,                       \
        unsigned long: KIND_UINT64,                  \
        unsigned long long: KIND_UINT64,             \
        float: KIND_FLOAT,                           \
        double: KIND_DOUBLE)

#define VALUE_OF(scalar)      \
    ((Value){KIND_OF(scalar), \
             is_real(KIND_OF(scalar)) ? bits_of_double(scalar) : (uint64_t)(scalar)})

/// Wide enough for every integer of either sign.
typedef __int128 Integer;

/// A real is truncated and held within the range that 64-bit integers cover. NaN is 0.
static inline Integer as_integer(Value value) {
    if (!is_real(value.kind)) {
        return is_signed(value.kind) ? (Integer)(int64_t)value.bits : value.bits;
    }
    double real = double_from_bits(value.bits);
    if (real >= 0x1p64) return UINT64_MAX;
    if (real >= 0) return (uint64_t)real;
    if (real <= -0x1p63) return INT64_MIN;
    return real < 0 ? (int64_t)real : 0;
}

static inline uint64_t as_unsigned(Value value) {
    return (uint64_t)as_integer(value);
}

/// Integers wrap, as in C. A large real stays positive.
static inline int64_t as_signed(Value value) {
    Integer integer = as_integer(value);
    return is_real(value.kind) && integer > INT64_MAX ? INT64_MAX : (int64_t)integer;
}

static inline double as_double(Value value) {
    if (is_real(value.kind)) return double_from_bits(value.bits);
    return is_signed(value.kind) ? (double)(int64_t)value.bits : (double)value.bits;
}

/// Not by way of a double, which would round a large integer twice.
static inline float as_float(Value value) {
    if (is_real(value.kind)) return (float)double_from_bits(value.bits);
    return is_signed(value.kind) ? (float)(int64_t)value.bits : (float)value.bits;
}

static NSComparisonResult compare_values(Value left, Value right) {
    if (is_signed(left.kind) && is_signed(right.kind)) {
        return ((int64_t)left.bits > (int64_t)right.bits) -
               ((int64_t)left.bits < (int64_t)right.bits);
    }
    // Rounding an integer to a double keeps its order, but may make it equal to a neighbour.
    NSComparisonResult rounded = compare_doubles(as_double(left), as_double(right));
    if (rounded != NSOrderedSame || (is_real(left.kind) && is_real(right.kind))) return rounded;
    Integer a = is_real(left.kind) ? (Integer)as_double(left) : as_integer(left);
    Integer b = is_real(right.kind) ? (Integer)as_double(right) : as_integer(right);
    return (a > b) - (a < b);
}

#pragma mark Tagging

/// The payload holds the kind in its low 4 bits. The other 56 are an integer, or the top of a
/// double whose last 8 bits are zero.
@interface NSTaggedPointerNumber : NSNumber
@end

enum { KIND_BITS = 4, SPARE_BITS = 8 };

static inline Value untag(const void *number) {
    int64_t payload = (int64_t)_objc_decodeTaggedPointer(number) >> _OBJC_TAG_PAYLOAD_RSHIFT;
    Kind kind = payload & ((1 << KIND_BITS) - 1);
    uint64_t bits = (uint64_t)(payload >> KIND_BITS);
    if (is_real(kind)) return (Value){kind, bits << SPARE_BITS};
    return (Value){kind, is_signed(kind) ? bits : bits << SPARE_BITS >> SPARE_BITS};
}

static bool numbers_are_tagged;

/// nil if the value would lose anything.
static inline NSNumber *tag(Value value) {
    if (!numbers_are_tagged) return nil;
    uint64_t kept = is_real(value.kind) ? value.bits >> SPARE_BITS : value.bits;
    NSNumber *tagged = _objc_makeTaggedPointer(OBJC_TAG_NSNumber, kept << KIND_BITS | value.kind);
    return untag(tagged).bits == value.bits ? tagged : nil;
}

#pragma mark The class

/// Asks a subclass that keeps its value itself.
__attribute__((noinline)) static Value ask_for_value(NSNumber *number) {
    const char *encoding = [number objCType];
#define READ_AS(letter, Type)      \
    case letter: {                 \
        Type scalar;               \
        [number getValue:&scalar]; \
        return VALUE_OF(scalar);   \
    }
    switch (encoding[0]) {
        READ_AS('c', signed char)
        READ_AS('s', short)
        READ_AS('i', int)
        READ_AS('l', long)
        READ_AS('q', long long)
        READ_AS('B', unsigned char)
        READ_AS('C', unsigned char)
        READ_AS('S', unsigned short)
        READ_AS('I', unsigned)
        READ_AS('L', unsigned long)
        READ_AS('Q', unsigned long long)
        READ_AS('f', float)
        READ_AS('d', double)
    }
    fail_in_method(NSInvalidArgumentException, number, @selector(objCType),
                        "\"%s\" is not the type of a number", encoding);
}

static Class number_class;
/// @NO and @YES, which are the only two booleans even where numbers are not tagged.
static NSNumber *booleans[2];

@implementation NSNumber {
    Value _value;
}

static NSNumber *initialize(NSNumber *self, Value value) {
    NSNumber *tagged = tag(value);
    if (tagged && object_getClass(self) == number_class) {
        [self release];
        return tagged;
    }
    self->_value = value;
    return self;
}

+ (void)initialize {
    if (self != [NSNumber class]) return;
    number_class = self;
    numbers_are_tagged = claim_tag(OBJC_TAG_NSNumber, [NSTaggedPointerNumber class]);
    for (uint64_t truth = 0; truth < 2; truth++) {
        booleans[truth] = initialize([self alloc], (Value){KIND_BOOL, truth});
    }
}

static inline Value stored_value(NSNumber *number) {
    return _objc_isTaggedPointer(number) ? untag(number) : number->_value;
}

static inline Value value_of(NSNumber *number) {
    Value value = stored_value(number);
    return value.kind == KIND_NONE ? ask_for_value(number) : value;
}

// clang boxes a signed char with numberWithChar:, also where a plain char is unsigned.
#define CHAR_AS_SIGNED(value) _Generic((value), char: (signed char)(value), default: (value))

#define SCALAR(Type, Name, getter, convert)                                   \
    +(NSNumber *)numberWith##Name:(Type)given {                               \
        __auto_type value = CHAR_AS_SIGNED(given);                            \
        NSNumber *tagged = self == number_class ? tag(VALUE_OF(value)) : nil; \
        return tagged ?: [[[self alloc] initWith##Name:given] autorelease];   \
    }                                                                         \
    -(instancetype)initWith##Name:(Type)value {                               \
        return initialize(self, VALUE_OF(CHAR_AS_SIGNED(value)));             \
    }                                                                         \
    -(Type)getter {                                                           \
        return (Type)convert(value_of(self));                                 \
    }

SCALAR(char, Char, charValue, as_signed)
SCALAR(unsigned char, UnsignedChar, unsignedCharValue, as_unsigned)
SCALAR(short, Short, shortValue, as_signed)
SCALAR(unsigned short, UnsignedShort, unsignedShortValue, as_unsigned)
SCALAR(int, Int, intValue, as_signed)
SCALAR(unsigned int, UnsignedInt, unsignedIntValue, as_unsigned)
SCALAR(long, Long, longValue, as_signed)
SCALAR(unsigned long, UnsignedLong, unsignedLongValue, as_unsigned)
SCALAR(long long, LongLong, longLongValue, as_signed)
SCALAR(unsigned long long, UnsignedLongLong, unsignedLongLongValue, as_unsigned)
SCALAR(NSInteger, Integer, integerValue, as_signed)
SCALAR(NSUInteger, UnsignedInteger, unsignedIntegerValue, as_unsigned)
SCALAR(float, Float, floatValue, as_float)
SCALAR(double, Double, doubleValue, as_double)

+ (NSNumber *)numberWithBool:(BOOL)value {
    if (self == number_class) return booleans[value != NO];
    return [[[self alloc] initWithBool:value] autorelease];
}

- (instancetype)initWithBool:(BOOL)value {
    if (object_getClass(self) != number_class) {
        return initialize(self, (Value){KIND_BOOL, value != NO});
    }
    [self release];
    return [booleans[value != NO] retain];
}

- (BOOL)boolValue {
    return as_double(value_of(self)) != 0;
}

/// A plain number has no default value.
- (instancetype)init {
    if (object_getClass(self) != number_class) return [super init];
    [self release];
    return nil;
}

static Value required_value(NSNumber *self, SEL _cmd) {
    Value value = stored_value(self);
    if (value.kind == KIND_NONE) {
        FAIL("the number has no value; use an -initWith... method, or override -objCType and "
             "-getValue:");
    }
    return value;
}

- (const char *)objCType {
    return kinds[required_value(self, _cmd).kind].encoding;
}

- (void)getValue:(void *)destination {
    REQUIRE_NONNULL(destination);
    Value value = required_value(self, _cmd);
    float single = as_float(value);
    // Both CPUs are little-endian, so a narrow integer is the start of the 64 bits.
    memcpy(destination, value.kind == KIND_FLOAT ? (void *)&single : &value.bits,
           kinds[value.kind].size);
}

- (NSComparisonResult)compare:(NSNumber *)other {
    REQUIRE_NONNULL(other);
    if (![other isKindOfClass:number_class]) FAIL("%s is not a number", object_getClassName(other));
    return compare_values(value_of(self), value_of(other));
}

- (BOOL)isEqualToNumber:(NSNumber *)other {
    if (other == self) return YES;
    return [other isKindOfClass:number_class] &&
           compare_values(value_of(self), value_of(other)) == NSOrderedSame;
}

- (BOOL)isEqual:(id)object {
    return [self isEqualToNumber:object];
}

- (NSUInteger)hash {
    Value value = value_of(self);
    return is_real(value.kind) ? hash_double(as_double(value)) : value.bits;
}

- (NSString *)stringValue {
    Value value = value_of(self);
    if (is_real(value.kind)) {
        return [NSString
            stringWithFormat:@"%.*g", value.kind == KIND_FLOAT ? 7 : 16, as_double(value)];
    }
    if (is_signed(value.kind)) return [NSString stringWithFormat:@"%ld", as_signed(value)];
    return [NSString stringWithFormat:@"%lu", value.bits];
}

- (NSString *)description {
    return [self stringValue];
}

@end

@implementation NSTaggedPointerNumber

+ (instancetype)allocWithZone:(NSZone *)zone {
    return (id)[NSNumber allocWithZone:zone];
}

/// Saves the walk up the superclasses when numbers are compared.
- (BOOL)isKindOfClass:(Class)aClass {
    return aClass == number_class || [super isKindOfClass:aClass];
}

@end
