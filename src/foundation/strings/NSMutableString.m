#include "Strings.h"

static Class mutable_string_class;

@implementation NSMutableString {
    Buffer _contents;
}

+ (void)initialize {
    if (self == [NSMutableString class]) mutable_string_class = self;
}

+ (instancetype)stringWithCapacity:(NSUInteger)capacity {
    return [[[self alloc] initWithCapacity:capacity] autorelease];
}

/// The capacity is only a hint, and appends are cheap without it.
- (instancetype)initWithCapacity:(NSUInteger)capacity {
    (void)capacity;
    return [super init];
}

- (instancetype)_initWithText:(Text)text {
    buffer_append(&_contents, text);
    return self;
}

- (void)dealloc {
    buffer_free(&_contents);
    [super dealloc];
}

- (NSUInteger)length {
    return _contents.length;
}

- (unichar)characterAtIndex:(NSUInteger)index {
    return checked_unit(self, _cmd, buffer_text(&_contents), index);
}

- (Text)_textUsing:(Buffer *)scratch {
    // A subclass may keep its contents elsewhere.
    if (object_getClass(self) != mutable_string_class) return [super _textUsing:scratch];
    return buffer_text(&_contents);
}

- (void)replaceCharactersInRange:(NSRange)range withString:(NSString *)replacement {
    REQUIRE_NONNULL(replacement);
    LOCAL_BUFFER(scratch);
    Text text = [replacement _textUsing:&scratch];
    if (text.units == _contents.units) {
        buffer_append(&scratch, text);
        text = buffer_text(&scratch);
    }
    require_range(self, _cmd, range, "length", _contents.length);
    buffer_replace(&_contents, range, text);
}

- (void)appendString:(NSString *)suffix {
    REQUIRE_NONNULL(suffix);
    [self replaceCharactersInRange:NSMakeRange([self length], 0) withString:suffix];
}

- (void)appendFormat:(NSString *)format, ... {
    REQUIRE_NONNULL(format);
    va_list arguments;
    va_start(arguments, format);
    NSString *suffix = [[NSString alloc] initWithFormat:format arguments:arguments];
    va_end(arguments);
    [self appendString:suffix];
    [suffix release];
}

- (void)setString:(NSString *)string {
    REQUIRE_NONNULL(string);
    [self replaceCharactersInRange:NSMakeRange(0, [self length]) withString:string];
}

@end
