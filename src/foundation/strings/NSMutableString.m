#include "Strings.h"

static Class mutable_string_class;

@implementation NSMutableString {
    Buffer _contents;
    /// 0 until it is known, and again after each change.
    _Atomic(uint32_t) _hash;
    /// False for a subclass, which may keep its contents elsewhere and must be asked for them.
    bool _isPlain;
}

+ (void)initialize {
    if (self == [NSMutableString class]) mutable_string_class = self;
}

+ (instancetype)stringWithCapacity:(NSUInteger)capacity {
    return [[[self alloc] initWithCapacity:capacity] autorelease];
}

static id set_up(NSMutableString *self) {
    self->_isPlain = object_getClass(self) == mutable_string_class;
    return self;
}

/// The capacity is only a hint, and appends are cheap without it.
- (instancetype)initWithCapacity:(NSUInteger)capacity {
    (void)capacity;
    return set_up(self);
}

- (instancetype)init {
    return set_up(self);
}

- (instancetype)_initWithText:(Text)text {
    buffer_append(&_contents, text);
    return set_up(self);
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
    return _isPlain ? buffer_text(&_contents) : [super _textUsing:scratch];
}

- (NSUInteger)hash {
    return _isPlain ? remembered_hash(self, &_hash) : [super hash];
}

static Buffer *contents_to_change(NSMutableString *self) {
    // Relaxed: no other thread may use a string while it changes.
    atomic_store_explicit(&self->_hash, 0, memory_order_relaxed);
    return &self->_contents;
}

- (void)replaceCharactersInRange:(NSRange)range withString:(NSString *)replacement {
    REQUIRE_NONNULL(replacement);
    LOCAL_TEXT(text, replacement);
    if (text.units == _contents.units) {
        buffer_append(&text_scratch, text);
        text = buffer_text(&text_scratch);
    }
    require_range(self, _cmd, range, "length", _contents.length);
    buffer_replace(contents_to_change(self), range, text);
}

- (void)appendString:(NSString *)suffix {
    REQUIRE_NONNULL(suffix);
    LOCAL_TEXT(text, suffix);
    if (_isPlain && text.units != _contents.units) {
        buffer_append(contents_to_change(self), text);
    } else {
        [self replaceCharactersInRange:NSMakeRange([self length], 0) withString:suffix];
    }
}

- (void)appendFormat:(NSString *)format, ... {
    REQUIRE_NONNULL(format);
    // Apart from the contents, which an argument may be, or read.
    LOCAL_BUFFER(suffix);
    va_list arguments;
    va_start(arguments, format);
    buffer_append_format(&suffix, format, arguments);
    va_end(arguments);
    if (_isPlain) {
        buffer_append(contents_to_change(self), buffer_text(&suffix));
    } else {
        [self appendString:string_from_buffer(&suffix)];
    }
}

- (void)setString:(NSString *)string {
    REQUIRE_NONNULL(string);
    [self replaceCharactersInRange:NSMakeRange(0, [self length]) withString:string];
}

@end
