// The methods of strings that read numbers.
#include "Strings.h"

#include <locale.h>

static inline size_t skip_spaces(Text text) {
    size_t index = 0;
    while (index < text.length && is_space(text_at(text, index))) index++;
    return index;
}

/// Gives what may be a decimal number at the start of a string, after any spaces, as a C string.
/// It leaves out the hexadecimal numbers and the words, such as "inf", that strtod would take.
static const char *leading_number(NSString *string, Buffer *empty) {
    LOCAL_TEXT(text, string);
    size_t start = skip_spaces(text), end = start;
    for (; end < text.length; end++) {
        unichar unit = text_at(text, end);
        bool is_digit = unit >= '0' && unit <= '9';
        if (!is_digit && unit != '+' && unit != '-' && unit != '.' && (unit | 0x20) != 'e') break;
    }
    buffer_append(empty, text_slice(text, start, end - start));
    buffer_append_unit(empty, 0);
    return buffer_text(empty).units;
}

@implementation NSString (Numbers)

- (long long)longLongValue {
    LOCAL_TEXT(text, self);
    size_t index = skip_spaces(text);
    unichar sign = index < text.length ? text_at(text, index) : 0;
    long long value = 0;
    for (index += sign == '-' || sign == '+'; index < text.length; index++) {
        int digit = text_at(text, index) - '0';
        if (digit < 0 || digit > 9) break;
        if (__builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, sign == '-' ? -digit : digit, &value)) {
            return sign == '-' ? LLONG_MIN : LLONG_MAX;
        }
    }
    return value;
}

- (NSInteger)integerValue {
    return [self longLongValue];
}

- (int)intValue {
    return (int)MAX(INT_MIN, MIN([self longLongValue], INT_MAX));
}

- (double)doubleValue {
    LOCAL_BUFFER(digits);
    // glibc keeps one "C" locale for good, so asking for it cannot fail and allocates nothing.
    return strtod_l(leading_number(self, &digits), NULL, newlocale(LC_ALL_MASK, "C", NULL));
}

- (float)floatValue {
    return (float)[self doubleValue];
}

- (BOOL)boolValue {
    LOCAL_TEXT(text, self);
    size_t index = skip_spaces(text);
    unichar letter = index < text.length ? text_at(text, index) | 0x20 : 0;
    return letter == 'y' || letter == 't' || [self longLongValue] != 0;
}

@end
