// What the string classes know of each other.
#pragma once

#include "Text.h"

@interface NSString ()
/// Where every initialiser ends up.
- (instancetype)_initWithText:(Text)text;
/// The contents, which are written to the empty `scratch` if they are not in memory already.
/// They are valid until the string or the buffer changes.
- (Text)_textUsing:(Buffer *)scratch;
@end

/// The forms that the library itself defines, whose contents never change. Each overrides
/// `_textUsing:`.
@interface NSImmutableString : NSString
@end

#pragma GCC visibility push(hidden)

/// Lets short strings be tagged from now on, if they can be.
void start_tagging_strings(void);

/// An immutable string that the caller owns: tagged if it fits, and otherwise on the heap.
NSString *new_string(Text text) __attribute__((ns_returns_retained));

/// The unit at `index`, or a report in the name of the method.
unichar checked_unit(id self, SEL _cmd, Text text, NSUInteger index);

/// UTF-8 that lasts until the current pool is popped, or NULL if the text has no such form.
const char *autoreleased_utf8(Text text);

/// Appends what `stringWithFormat:` would make.
void buffer_append_format(Buffer *buffer, NSString *format, va_list arguments);

#pragma GCC visibility pop

/// Declares the text of a string that is not nil. They last for the scope, or until it changes.
#define LOCAL_TEXT(name, string)  \
    LOCAL_BUFFER(name##_scratch); \
    Text name = [string _textUsing:&name##_scratch]

static inline bool is_space(unichar unit) {
    return unit == ' ' || (unit >= '\t' && unit <= '\r');
}

/// Autoreleased and immutable.
static inline NSString *string_from_text(Text text) {
    return objc_autorelease(new_string(text));
}

/// nil appends nothing.
static inline void buffer_append_string(Buffer *buffer, NSString *string) {
    if (!string) return;
    LOCAL_TEXT(text, string);
    buffer_append(buffer, text);
}
