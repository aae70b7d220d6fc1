// uses: base
// variant: clang-19 abi-2.2
#include "parts/modes.h"

#include <float.h>
#include <math.h>

#define CHECK_KEEPS(Type, getter, input)                \
    do {                                                \
        Type value = input, read = 0;                   \
        NSNumber *number = @(value);                    \
        [number getValue:&read];                        \
        CHECK(memcmp(&read, &value, sizeof read) == 0); \
        CHECK(number.getter == value);                  \
        CHECK_STR_EQ(number.objCType, @encode(Type));   \
    } while (0)

static void every_type(void) {
    CHECK_KEEPS(BOOL, boolValue, YES);
    CHECK_KEEPS(char, charValue, CHAR_MIN);
    CHECK_KEEPS(unsigned char, unsignedCharValue, UCHAR_MAX);
    CHECK_KEEPS(short, shortValue, SHRT_MIN);
    CHECK_KEEPS(unsigned short, unsignedShortValue, USHRT_MAX);
    CHECK_KEEPS(int, intValue, INT_MIN);
    CHECK_KEEPS(unsigned, unsignedIntValue, UINT_MAX);
    CHECK_KEEPS(NSInteger, integerValue, NSIntegerMin);
    CHECK_KEEPS(NSUInteger, unsignedIntegerValue, NSUIntegerMax);
    CHECK_KEEPS(float, floatValue, -FLT_TRUE_MIN);
    CHECK_KEEPS(float, floatValue, 0.1f);
    CHECK_KEEPS(double, doubleValue, -0.0);
    CHECK_KEEPS(double, doubleValue, DBL_TRUE_MIN);
    for (int bit = 0; bit < 64; bit++) {
        for (int offset = -1; offset <= 1; offset++) {
            unsigned long bits = (1UL << bit) + (unsigned long)offset;
            CHECK_KEEPS(long, longValue, (long)bits);
            CHECK_KEEPS(long long, longLongValue, (long long)-bits);
            CHECK_KEEPS(unsigned long, unsignedLongValue, bits);
            CHECK_KEEPS(unsigned long long, unsignedLongLongValue, -bits);
            CHECK_KEEPS(double, doubleValue, 1 + bits * 0x1p-52);
        }
    }
    CHECK_EQ([[NSNumber numberWithBool:7] intValue], 1);
    CHECK([NSNumber new] == nil);
}

static void tagging(void) {
    NSNumber *small[] = {
        @42,
        @YES,
        @'a',
        @((1L << 55) - 1),
        @(-(1L << 55)),
        @((1UL << 56) - 1),
        @0.1f,
        @0.5,
        @1e15,
        @(-0.0),
        @(NAN),
        [[NSNumber alloc] initWithInt:1]
    };
    NSNumber *large[] = { @(1L << 55), @(-(1L << 55) - 1), @(1UL << 56), @0.1, @DBL_MAX };
    for (size_t i = 0; i < sizeof small / sizeof *small; i++) CHECK_FITS(small[i]);
    for (size_t i = 0; i < sizeof large / sizeof *large; i++) CHECK(!IS_TAGGED(large[i]));
}

static void order_and_equality(void) {
    // Each row holds equal numbers, and is less than the next.
    NSNumber *rows[][4] = {
        {@((double)NAN), @(-NAN), @(nan("1"))},
        {@(-INFINITY)},
        {@(-0x1.0000000000001p63)},
        {@LONG_MIN, @(-0x1p63), @(-0x1p63f)},
        {@(LONG_MIN + 1)},
        {@-1, @-1.0, @((short)-1)},
        {@0, @(-0.0), @NO, @0UL},
        {@0.1},
        {@0.1f, @((double)0.1f)},
        {@1, @YES, @1.0f, @1ULL},
        {@(1L << 53), @0x1p53},
        {@((1L << 53) + 1)},
        {@(1L << 55), @(1UL << 55), @0x1p55},
        {@LONG_MAX, @((unsigned long)LONG_MAX)},
        {@(1UL << 63), @0x1p63},
        {@ULONG_MAX},
        {@0x1p64},
        {@((double)INFINITY), @(INFINITY)},
    };
    int count = sizeof rows / sizeof *rows * 4;
    for (int i = 0; i < count; i++) {
        for (int j = 0; j < count; j++) {
            NSNumber *left = rows[i / 4][i % 4], *right = rows[j / 4][j % 4];
            if (!left || !right) continue;
            int expected = (i / 4 > j / 4) - (i / 4 < j / 4);
            CHECK_MSG([left compare:right] == expected, "rows %d and %d", i / 4, j / 4);
            CHECK_EQ([left isEqual:right], expected == 0);
            if (expected == 0) CHECK_EQ(left.hash, right.hash);
        }
    }
    CHECK(![@1 isEqual:@"1"] && ![@0 isEqual:nil] && (@0.25).hash != (@0.5).hash);
}

static void conversions(void) {
    CHECK((@-1.9).intValue == -1 && (@300).unsignedCharValue == 44 &&
          (@-1).unsignedLongValue == ULONG_MAX);
    CHECK((@1e30).longValue == LONG_MAX && (@-1e30).longValue == LONG_MIN && @(NAN).longValue == 0);
    CHECK((@1e19).unsignedLongValue == 10000000000000000000UL &&
          (@ULONG_MAX).doubleValue == 0x1p64);
    CHECK((@256).boolValue == YES && (@0.5).boolValue == YES && @(-0.0).boolValue == NO);
    long halfway = (1L << 60) + (1L << 36) + 1;
    // valgrind converts by way of a double.
    CHECK(@(halfway).floatValue == 0x1.000002p60f || test_mode_is("valgrind"));
    NSString *all = [NSString
        stringWithFormat:@"%@ %@ %@ %@ %@ %@ %@", @YES, @-7, @ULONG_MAX, @0.1, @0.1f, @1e100, @3.0];
    CHECK_TEXT(all, "1 -7 18446744073709551615 0.1 0.1 1e+100 3");
    const char *boxed = "a boxed C string";
    CHECK_TEXT(@(boxed), boxed);
}

static void booleans_are_not_bytes(void) {
    for (uint8_t byte = 0; byte < 2; byte++) {
        NSNumber *boolean = byte ? @YES : @NO;
        NSNumber *plain = @(byte), *with_sign = @((signed char)byte);
        CHECK(plain != boolean && with_sign != boolean && [plain isEqual:boolean]);
        CHECK([NSNumber numberWithBool:byte * 7] == boolean && [boolean copy] == boolean);
        CHECK([[NSNumber alloc] initWithBool:byte] == boolean);
    }
}

static void compare_with_nil(void) { [@1 compare:nil]; }

static void run_checks(void) {
    every_type();
    tagging();
    order_and_equality();
    conversions();
    booleans_are_not_bytes();
    CHECK_FATAL(compare_with_nil, "compare:", "is nil");
}
