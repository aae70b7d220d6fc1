// The methods of strings that read numbers, and go to and from bytes.
#include "Strings.h"

#include <locale.h>

/// Gives what may be a decimal number at the start of a string, after any spaces, as a C string.
/// It leaves out the hexadecimal numbers and the words, such as "inf", that strtod would take.
static const char *leading_number(NSString *string, Buffer *empty) {
    LOCAL_TEXT(text, string);
    size_t start = 0;
    while (start < text.length && is_space(text_at(text, start))) start++;
    size_t end = start;
    while (end < text.length && text_at(text, end) < 0x80 &&
           strchr("0123456789+-.eE", text_at(text, end))) {
        end++;
    }
    buffer_append(empty, text_slice(text, start, end - start));
    buffer_append(empty, ascii_text("", 1));
    return buffer_text(empty).units;
}

static void require_known(id self, SEL _cmd, NSStringEncoding encoding) {
    if (encoding != NSUTF8StringEncoding && encoding != NSASCIIStringEncoding) {
        FAIL("the encoding %lu is neither UTF-8 nor ASCII", encoding);
    }
}

@implementation NSString (Conversion)

- (long long)longLongValue {
    LOCAL_BUFFER(digits);
    return strtoll(leading_number(self, &digits), NULL, 10);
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
    size_t index = 0;
    while (index < text.length && is_space(text_at(text, index))) index++;
    unichar letter = index < text.length ? text_at(text, index) | 0x20 : 0;
    return letter == 'y' || letter == 't' || [self longLongValue] != 0;
}

+ (instancetype)stringWithCString:(const char *)bytes encoding:(NSStringEncoding)encoding {
    return [[[self alloc] initWithCString:bytes encoding:encoding] autorelease];
}

- (instancetype)initWithCString:(const char *)bytes encoding:(NSStringEncoding)encoding {
    REQUIRE_NONNULL(bytes);
    return [self initWithBytes:bytes length:strlen(bytes) encoding:encoding];
}

- (instancetype)initWithBytes:(const void *)bytes
                       length:(NSUInteger)length
                     encoding:(NSStringEncoding)encoding {
    require_known(self, _cmd, encoding);
    if (length == 0) return [self _initWithText:ascii_text("", 0)];
    REQUIRE_NONNULL(bytes);
    LOCAL_BUFFER(decoded);
    if (buffer_append_utf8(&decoded, bytes, length, REFUSE_INVALID) &&
        (encoding == NSUTF8StringEncoding || !decoded.is_wide)) {
        return [self _initWithText:buffer_text(&decoded)];
    }
    [self release];
    return nil;
}

- (const char *)cStringUsingEncoding:(NSStringEncoding)encoding {
    require_known(self, _cmd, encoding);
    LOCAL_TEXT(text, self);
    return encoding == NSUTF8StringEncoding || text_is_ascii(text) ? [self UTF8String] : NULL;
}

- (BOOL)getCString:(char *)bytes maxLength:(NSUInteger)size encoding:(NSStringEncoding)encoding {
    REQUIRE_NONNULL(bytes);
    const char *encoded = [self cStringUsingEncoding:encoding];
    NSUInteger length = [self lengthOfBytesUsingEncoding:encoding];
    if (!encoded || length >= size) return NO;
    memcpy(bytes, encoded, length + 1);
    return YES;
}

- (NSUInteger)lengthOfBytesUsingEncoding:(NSStringEncoding)encoding {
    require_known(self, _cmd, encoding);
    LOCAL_TEXT(text, self);
    if (text_is_ascii(text)) return text.length;
    size_t size = 0;
    if (encoding == NSUTF8StringEncoding) free(text_to_utf8(text, REFUSE_INVALID, &size));
    return size;
}

@end
