// The methods that all strings share, written in terms of `_textUsing:`.
#include "Strings.h"

#include <string.h>

/// What `[NSString alloc]` returns, since the form is not known until the contents are.
@interface NSPlaceholderString : NSString
@end

static Class string_class;
static struct {
    Class isa;
} placeholder;

/// NSString can have no ivars, because clang fixes the layout of literals. A subclass that has no
/// contents of its own keeps them in an association with this key.
static const char contents_key;

id initialize_string(NSString *self, Text text, Buffer *scratch) {
    if (self != (id)&placeholder) return [self _initWithText:text];
    return scratch->length > 0 ? new_string_from_buffer(scratch) : new_string(text);
}

@implementation NSString

+ (void)initialize {
    if (self != [NSString class]) return;
    string_class = self;
    placeholder.isa = [NSPlaceholderString class];
    start_tagging_strings();
}

+ (instancetype)allocWithZone:(NSZone *)zone {
    return self == string_class ? (id)&placeholder : [super allocWithZone:zone];
}

#pragma mark Making

+ (instancetype)string {
    return [[[self alloc] init] autorelease];
}

+ (instancetype)stringWithString:(NSString *)string {
    return [[[self alloc] initWithString:string] autorelease];
}

+ (instancetype)stringWithUTF8String:(const char *)bytes {
    NSString *string = self == string_class ? (id)&placeholder : [self alloc];
    return objc_autorelease([string initWithUTF8String:bytes]);
}

+ (instancetype)stringWithCharacters:(const unichar *)characters length:(NSUInteger)length {
    return [[[self alloc] initWithCharacters:characters length:length] autorelease];
}

+ (instancetype)stringWithFormat:(NSString *)format, ... {
    va_list arguments;
    va_start(arguments, format);
    NSString *string = [[self alloc] initWithFormat:format arguments:arguments];
    va_end(arguments);
    return [string autorelease];
}

- (instancetype)init {
    return [super init];
}

- (instancetype)initWithString:(NSString *)string {
    REQUIRE_NONNULL(string);
    LOCAL_BUFFER(scratch);
    return [self _initWithText:[string _textUsing:&scratch]];
}

- (instancetype)initWithUTF8String:(const char *)bytes {
    REQUIRE_NONNULL(bytes);
    LOCAL_BUFFER(decoded);
    Text text;
    if (text_from_utf8(&text, bytes, strlen(bytes), REFUSE_INVALID, &decoded)) {
        return initialize_string(self, text, &decoded);
    }
    [self release];
    return nil;
}

- (instancetype)initWithCharacters:(const unichar *)characters length:(NSUInteger)length {
    if (length == 0) return [self _initWithText:ascii_text("", 0)];
    REQUIRE_NONNULL(characters);
    if (length > NSIntegerMax) FAIL("the length %lu is too large", length);
    return [self _initWithText:wide_text(characters, length)];
}

- (instancetype)initWithFormat:(NSString *)format, ... {
    va_list arguments;
    va_start(arguments, format);
    self = [self initWithFormat:format arguments:arguments];
    va_end(arguments);
    return self;
}

- (instancetype)initWithFormat:(NSString *)format arguments:(va_list)arguments {
    REQUIRE_NONNULL(format);
    LOCAL_BUFFER(formatted);
    buffer_append_format(&formatted, format, arguments);
    return initialize_string(self, buffer_text(&formatted), &formatted);
}

- (instancetype)_initWithText:(Text)text {
    NSString *contents = new_string(text);
    objc_setAssociatedObject(self, &contents_key, contents, OBJC_ASSOCIATION_RETAIN_NONATOMIC);
    [contents release];
    return self;
}

#pragma mark What a subclass may override

- (NSUInteger)length {
    return [(NSString *)objc_getAssociatedObject(self, &contents_key) length];
}

- (unichar)characterAtIndex:(NSUInteger)index {
    return [objc_getAssociatedObject(self, &contents_key) ?: @"" characterAtIndex:index];
}

#pragma mark Reading

- (Text)_textUsing:(Buffer *)scratch {
    for (NSUInteger index = 0, length = [self length]; index < length; index++) {
        buffer_append_code_point(scratch, [self characterAtIndex:index]);
    }
    return buffer_text(scratch);
}

- (const char *)UTF8String {
    LOCAL_BUFFER(scratch);
    return autoreleased_utf8([self _textUsing:&scratch]);
}

- (NSString *)description {
    return self;
}

- (NSUInteger)hash {
    LOCAL_BUFFER(scratch);
    return text_hash([self _textUsing:&scratch]);
}

- (BOOL)isEqual:(id)object {
    return [self isEqualToString:object];
}

- (BOOL)isEqualToString:(NSString *)other {
    if (other == self) return YES;
    Class form = object_getClass(other);
    if (form == object_getClass(self)) {
        // Tagged strings of one form are equal only if they are identical.
        if (_objc_isTaggedPointer(self)) return NO;
    } else if (![other isKindOfClass:string_class]) {
        return NO;
    }
    LOCAL_TEXT(mine, self);
    LOCAL_TEXT(theirs, other);
    return text_equal(mine, theirs);
}

- (NSString *)stringByAppendingString:(NSString *)suffix {
    REQUIRE_NONNULL(suffix);
    LOCAL_TEXT(mine, self);
    LOCAL_TEXT(theirs, suffix);
    LOCAL_BUFFER(joined);
    buffer_reserve(&joined, mine.length + theirs.length, mine.is_wide || theirs.is_wide);
    buffer_append(&joined, mine);
    buffer_append(&joined, theirs);
    return string_from_buffer(&joined);
}

#pragma mark Copying

- (id)copyWithZone:(NSZone *)zone {
    (void)zone;
    LOCAL_BUFFER(scratch);
    return new_string([self _textUsing:&scratch]);
}

- (id)mutableCopyWithZone:(NSZone *)zone {
    return [[NSMutableString allocWithZone:zone] initWithString:self];
}

@end

@implementation NSImmutableString

/// Saves the walk up the superclasses when strings of two forms are compared.
- (BOOL)isKindOfClass:(Class)aClass {
    return aClass == string_class || [super isKindOfClass:aClass];
}

- (id)copyWithZone:(NSZone *)zone {
    (void)zone;
    return [self retain];
}

/// `[[string class] alloc]` gives a string, whichever private class that names.
+ (instancetype)allocWithZone:(NSZone *)zone {
    return (id)[NSString allocWithZone:zone];
}

@end

@implementation NSPlaceholderString

- (instancetype)init {
    return (id)new_string(ascii_text("", 0));
}

- (instancetype)initWithString:(NSString *)string {
    REQUIRE_NONNULL(string);
    return [string copy];
}

- (instancetype)_initWithText:(Text)text {
    return (id)new_string(text);
}

// There is one placeholder, which is shared and never dies.

- (instancetype)retain {
    return self;
}

- (oneway void)release {
}

@end
