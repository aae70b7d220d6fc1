// The methods of strings that go to and from bytes.
#include "Strings.h"

typedef enum { ORDER_LITTLE, ORDER_BIG, ORDER_MARKED } ByteOrder;

/// An encoding other than UTF-8, in which each unit has one size.
typedef struct {
    NSStringEncoding name;
    size_t unit_size;
    uint32_t largest;
    ByteOrder order;
} Encoding;

static const Encoding encodings[] = {
    {NSASCIIStringEncoding, 1, 0x7f, ORDER_LITTLE},
    {NSISOLatin1StringEncoding, 1, 0xff, ORDER_LITTLE},
    {NSUTF16StringEncoding, 2, 0xffff, ORDER_MARKED},
    {NSUTF16BigEndianStringEncoding, 2, 0xffff, ORDER_BIG},
    {NSUTF16LittleEndianStringEncoding, 2, 0xffff, ORDER_LITTLE},
    {NSUTF32StringEncoding, 4, CODE_POINT_COUNT - 1, ORDER_MARKED},
    {NSUTF32BigEndianStringEncoding, 4, CODE_POINT_COUNT - 1, ORDER_BIG},
    {NSUTF32LittleEndianStringEncoding, 4, CODE_POINT_COUNT - 1, ORDER_LITTLE},
};

enum { BYTE_ORDER_MARK = 0xfeff };

/// NULL for UTF-8.
static const Encoding *look_up(id self, SEL _cmd, NSStringEncoding name) {
    if (name == NSUTF8StringEncoding) return NULL;
    for (size_t i = 0; i < sizeof encodings / sizeof *encodings; i++) {
        if (encodings[i].name == name) return &encodings[i];
    }
    FAIL("the encoding %lu is none of ASCII, Latin-1, UTF-8, UTF-16 and UTF-32", name);
}

/// Between this CPU's order, which is little-endian, and the other.
static inline uint32_t reordered(uint32_t unit, size_t size, bool is_big) {
    return is_big ? __builtin_bswap32(unit) >> (32 - 8 * size) : unit;
}

static inline uint32_t unit_at(const uint8_t *bytes, size_t size, bool is_big) {
    uint32_t unit = 0;
    memcpy(&unit, bytes, size == 2 ? 2 : 4);
    return reordered(unit, size, is_big);
}

/// False if the bytes are not valid. The text lies in them or in the empty buffer.
static bool decode(Text *text, const uint8_t *bytes, size_t size, const Encoding *encoding,
                   Buffer *empty) {
    if (!encoding) return text_from_utf8(text, (const char *)bytes, size, REFUSE_INVALID, empty);
    size_t width = encoding->unit_size;
    if (width == 1) {
        *text = ascii_text((const char *)bytes, size);
        if (bytes_are_ascii(bytes, size)) return true;
        *text = text_widened(*text, empty);
        return encoding->largest > 0x7f;
    }
    if (size % width != 0) return false;
    // Without a mark, Unicode takes the order to be big-endian.
    bool is_big = encoding->order != ORDER_LITTLE;
    size_t start = 0;
    if (encoding->order == ORDER_MARKED && size > 0) {
        is_big = unit_at(bytes, width, false) != BYTE_ORDER_MARK;
        if (unit_at(bytes, width, is_big) == BYTE_ORDER_MARK) start = width;
    }
    if (width == 2) {
        unichar *units = buffer_extend(empty, (size - start) / 2, true);
        for (size_t i = start; i < size; i += 2) *units++ = (unichar)unit_at(bytes + i, 2, is_big);
    }
    for (size_t i = start; width == 4 && i < size; i += 4) {
        uint32_t code_point = unit_at(bytes + i, 4, is_big);
        if (code_point > encoding->largest || is_surrogate(code_point)) return false;
        buffer_append_code_point(empty, code_point);
    }
    *text = buffer_text(empty);
    return true;
}

typedef enum { LOSSY = 1, MARKED = 2 } EncodeOptions;

/// Bytes for the caller to free, with a unit of zero after them, or NULL if a character is lacking.
static char *encode(Text text, const Encoding *encoding, EncodeOptions options, size_t *size) {
    if (!encoding || (encoding->unit_size == 1 && !text.is_wide)) {
        return text_to_utf8(text, options & LOSSY ? REPLACE_INVALID : REFUSE_INVALID, size);
    }
    size_t width = encoding->unit_size;
    bool is_big = encoding->order == ORDER_BIG;
    // Each unit is stored as four bytes, of which the next unit overwrites the spare ones.
    char *bytes = reallocate(NULL, text.length + 5, width), *next = bytes;
    if (encoding->order == ORDER_MARKED && options & MARKED) {
        memcpy(next, &(uint32_t){BYTE_ORDER_MARK}, 4);
        next += width;
    }
    if (width == 2) {
        unichar *units = (unichar *)next;
        text_copy(text, units, true);
        for (size_t i = 0; is_big && i < text.length; i++) units[i] = __builtin_bswap16(units[i]);
        next += 2 * text.length;
    }
    for (size_t i = 0; width != 2 && i < text.length; next += width) {
        uint32_t unit = code_point_at(text, i);
        i += unit < FIRST_SUPPLEMENTARY ? 1 : 2;
        bool is_lacking = unit > encoding->largest || is_surrogate(unit);
        if (is_lacking && !(options & LOSSY)) {
            free(bytes);
            return NULL;
        }
        memcpy(next, &(uint32_t){reordered(is_lacking ? '?' : unit, width, is_big)}, 4);
    }
    memset(next, 0, width);
    *size = (size_t)(next - bytes);
    return bytes;
}

/// Replaces the text with its bytes, which may lie in the empty buffer. False if it cannot be done.
static bool encode_briefly(Text *text, const Encoding *encoding, Buffer *empty) {
    if (!encoding || (encoding->unit_size == 1 && !text->is_wide)) {
        return text_as_utf8(text, *text, empty);
    }
    size_t size = 0;
    char *bytes = encode(*text, encoding, 0, &size);
    *empty = (Buffer){bytes, size, size, .is_on_heap = true};
    *text = buffer_text(empty);
    return bytes;
}

static char *encode_string(NSString *self, SEL _cmd, NSStringEncoding name, EncodeOptions options,
                           size_t *size) {
    LOCAL_TEXT(text, self);
    *size = 0;
    return encode(text, look_up(self, _cmd, name), options, size);
}

static size_t unit_size(id self, SEL _cmd, NSStringEncoding name) {
    const Encoding *encoding = look_up(self, _cmd, name);
    return encoding ? encoding->unit_size : 1;
}

@implementation NSString (Encodings)

+ (instancetype)stringWithCString:(const char *)bytes encoding:(NSStringEncoding)encoding {
    return [[[self alloc] initWithCString:bytes encoding:encoding] autorelease];
}

- (instancetype)initWithCString:(const char *)bytes encoding:(NSStringEncoding)encoding {
    REQUIRE_NONNULL(bytes);
    return [self initWithBytes:bytes length:strlen(bytes) encoding:encoding];
}

- (instancetype)initWithData:(NSData *)data encoding:(NSStringEncoding)encoding {
    return [self initWithBytes:[data bytes] length:[data length] encoding:encoding];
}

- (instancetype)initWithBytesNoCopy:(void *)bytes
                             length:(NSUInteger)length
                           encoding:(NSStringEncoding)encoding
                       freeWhenDone:(BOOL)frees {
    self = [self initWithBytes:bytes length:length encoding:encoding];
    if (self && frees) free(bytes);
    return self;
}

- (instancetype)initWithBytes:(const void *)bytes
                       length:(NSUInteger)length
                     encoding:(NSStringEncoding)name {
    const Encoding *encoding = look_up(self, _cmd, name);
    if (length == 0) return [self _initWithText:ascii_text("", 0)];
    REQUIRE_NONNULL(bytes);
    LOCAL_BUFFER(scratch);
    Text text;
    if (decode(&text, bytes, length, encoding, &scratch)) {
        return initialize_string(self, text, &scratch);
    }
    [self release];
    return nil;
}

- (NSData *)dataUsingEncoding:(NSStringEncoding)encoding {
    return [self dataUsingEncoding:encoding allowLossyConversion:NO];
}

- (NSData *)dataUsingEncoding:(NSStringEncoding)encoding allowLossyConversion:(BOOL)isLossy {
    size_t size;
    char *bytes = encode_string(self, _cmd, encoding, isLossy ? LOSSY | MARKED : MARKED, &size);
    return bytes ? [NSData dataWithBytesNoCopy:bytes length:size] : nil;
}

- (const char *)cStringUsingEncoding:(NSStringEncoding)encoding {
    LOCAL_TEXT(text, self);
    size_t width = unit_size(self, _cmd, encoding), size;
    if (encoding == NSUTF8StringEncoding || (width == 1 && text_is_ascii(text))) {
        return [self UTF8String];
    }
    char *bytes = encode_string(self, _cmd, encoding, 0, &size);
    return bytes ? [[NSData dataWithBytesNoCopy:bytes length:size + width] bytes] : NULL;
}

- (BOOL)getCString:(char *)bytes maxLength:(NSUInteger)room encoding:(NSStringEncoding)encoding {
    REQUIRE_NONNULL(bytes);
    LOCAL_TEXT(text, self);
    LOCAL_BUFFER(scratch);
    size_t width = unit_size(self, _cmd, encoding);
    if (!encode_briefly(&text, look_up(self, _cmd, encoding), &scratch)) return NO;
    if (text.length + width > room) return NO;
    memset(mempcpy(bytes, text.units, text.length), 0, width);
    return YES;
}

- (NSUInteger)lengthOfBytesUsingEncoding:(NSStringEncoding)encoding {
    LOCAL_TEXT(text, self);
    size_t width = unit_size(self, _cmd, encoding);
    if (!text.is_wide || width == 2) return text.length * width;
    LOCAL_BUFFER(scratch);
    return encode_briefly(&text, look_up(self, _cmd, encoding), &scratch) ? text.length : 0;
}

- (NSUInteger)maximumLengthOfBytesUsingEncoding:(NSStringEncoding)encoding {
    return [self length] * (encoding == NSUTF8StringEncoding ? 3 : unit_size(self, _cmd, encoding));
}

- (BOOL)canBeConvertedToEncoding:(NSStringEncoding)encoding {
    return [self lengthOfBytesUsingEncoding:encoding] > 0 || [self length] == 0;
}

@end
