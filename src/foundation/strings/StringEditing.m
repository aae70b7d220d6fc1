// The methods of strings that cut and extend.
#include "Strings.h"

@implementation NSString (Editing)

static NSString *substring(NSString *self, SEL _cmd, NSRange range) {
    LOCAL_TEXT(text, self);
    require_range(self, _cmd, range, "length", text.length);
    return objc_autorelease(new_substring(self, text_slice(text, range.location, range.length)));
}

- (NSString *)substringWithRange:(NSRange)range {
    return substring(self, _cmd, range);
}

- (NSString *)substringFromIndex:(NSUInteger)index {
    LOCAL_TEXT(text, self);
    require_range(self, _cmd, NSMakeRange(index, 0), "length", text.length);
    return objc_autorelease(new_substring(self, text_slice(text, index, text.length - index)));
}

- (NSString *)substringToIndex:(NSUInteger)index {
    return substring(self, _cmd, NSMakeRange(0, index));
}

- (void)getCharacters:(unichar *)characters {
    [self getCharacters:characters range:NSMakeRange(0, [self length])];
}

- (void)getCharacters:(unichar *)characters range:(NSRange)range {
    LOCAL_TEXT(text, self);
    require_range(self, _cmd, range, "length", text.length);
    text_copy(text_slice(text, range.location, range.length), characters, true);
}

- (NSString *)stringByAppendingFormat:(NSString *)format, ... {
    REQUIRE_NONNULL(format);
    LOCAL_BUFFER(result);
    buffer_append_string(&result, self);
    va_list arguments;
    va_start(arguments, format);
    buffer_append_format(&result, format, arguments);
    va_end(arguments);
    return string_from_buffer(&result);
}

- (NSString *)stringByReplacingCharactersInRange:(NSRange)range withString:(NSString *)replacement {
    REQUIRE_NONNULL(replacement);
    LOCAL_TEXT(substitute, replacement);
    LOCAL_BUFFER(result);
    buffer_append_string(&result, self);
    require_range(self, _cmd, range, "length", result.length);
    buffer_replace(&result, range, substitute);
    return string_from_buffer(&result);
}

- (NSString *)stringByPaddingToLength:(NSUInteger)length
                           withString:(NSString *)padding
                      startingAtIndex:(NSUInteger)index {
    if (length <= [self length]) return [self substringToIndex:length];
    REQUIRE_NONNULL(padding);
    if (length > NSIntegerMax) FAIL("the length %lu is too large", length);
    LOCAL_TEXT(pad, padding);
    if (index >= pad.length) {
        FAIL_RANGE("index %lu is beyond the padding's length %zu", index, pad.length);
    }
    LOCAL_BUFFER(result);
    for (buffer_append_string(&result, self); result.length < length; index = 0) {
        size_t wanted = least(pad.length - index, length - result.length);
        buffer_append(&result, text_slice(pad, index, wanted));
    }
    return string_from_buffer(&result);
}

@end

@implementation NSMutableString (Editing)

- (void)insertString:(NSString *)string atIndex:(NSUInteger)index {
    [self replaceCharactersInRange:NSMakeRange(index, 0) withString:string];
}

- (void)deleteCharactersInRange:(NSRange)range {
    [self replaceCharactersInRange:range withString:@""];
}

@end
