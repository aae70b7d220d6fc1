// The methods of data that go to and from base64.
#include "codecs/Codecs.h"
#include "strings/Strings.h"

static inline bool is_base64(unichar unit) {
    return (unichar)((unit | 0x20) - 'a') < 26 || (unichar)(unit - '0') < 10 || unit == '+' ||
           unit == '/' || unit == '=';
}

static id initialize_from_letters(NSData *self, Text text, NSDataBase64DecodingOptions options) {
    LOCAL_BUFFER(letters);
    bool ignores = options & NSDataBase64DecodingIgnoreUnknownCharacters;
    if (ignores || text.is_wide) {
        char *next = buffer_extend(&letters, text.length, false);
        for (size_t i = 0; i < text.length; i++) {
            bool is_known = is_base64(text_at(text, i));
            *next = is_known ? (char)text_at(text, i) : '?';
            next += is_known || !ignores;
        }
        text = ascii_text(letters.units, (size_t)(next - (char *)letters.units));
    }
    void *bytes = reallocate(NULL, text.length / 4 + 1, 3);
    ssize_t size = base64_decode(text.units, text.length, bytes);
    if (size >= 0) return [self initWithBytesNoCopy:bytes length:(size_t)size];
    free(bytes);
    [self release];
    return nil;
}

static void append_letters(Buffer *out, NSData *data, NSDataBase64EncodingOptions options) {
    bool has_return = options & NSDataBase64EncodingEndLineWithCarriageReturn;
    bool has_feed = options & NSDataBase64EncodingEndLineWithLineFeed;
    size_t size = [data length], per_line = size;
    if (options & NSDataBase64Encoding76CharacterLineLength) per_line = 76 / 4 * 3;
    if (options & NSDataBase64Encoding64CharacterLineLength) per_line = 64 / 4 * 3;
    const char *bytes = [data bytes];
    for (size_t done = 0; done < size; done += per_line) {
        if (done > 0 && (has_return || !has_feed)) buffer_append_unit(out, '\r');
        if (done > 0 && (has_feed || !has_return)) buffer_append_unit(out, '\n');
        size_t count = least(per_line, size - done);
        base64_encode(bytes + done, count, buffer_extend(out, (count + 2) / 3 * 4, false));
    }
}

@implementation NSData (Base64)

- (instancetype)initWithBase64EncodedString:(NSString *)string
                                    options:(NSDataBase64DecodingOptions)options {
    if (!string) FAIL_TO_INITIALIZE("the argument 'string' is nil");
    LOCAL_TEXT(text, string);
    return initialize_from_letters(self, text, options);
}

- (instancetype)initWithBase64EncodedData:(NSData *)data
                                  options:(NSDataBase64DecodingOptions)options {
    if (!data) FAIL_TO_INITIALIZE("the argument 'data' is nil");
    return initialize_from_letters(self, ascii_text([data bytes] ?: "", [data length]), options);
}

- (NSString *)base64EncodedStringWithOptions:(NSDataBase64EncodingOptions)options {
    LOCAL_BUFFER(letters);
    append_letters(&letters, self, options);
    return string_from_buffer(&letters);
}

- (NSData *)base64EncodedDataWithOptions:(NSDataBase64EncodingOptions)options {
    Buffer letters = {0};
    append_letters(&letters, self, options);
    return [NSData dataWithBytesNoCopy:letters.units length:letters.length];
}

@end
