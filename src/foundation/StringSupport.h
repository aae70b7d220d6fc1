// How this library reads and makes libarcrt-base's strings.
#pragma once

#include <Foundation/Foundation.h>

#include "../base/Strings.h"

/// Declares the text of a string that is not nil. They last for the scope, or until it changes.
#define LOCAL_TEXT(name, string)  \
    LOCAL_BUFFER(name##_scratch); \
    Text name = [string _textUsing:&name##_scratch]

static inline bool is_space(unichar unit) {
    return unit == ' ' || (unit >= '\t' && unit <= '\r');
}

/// Autoreleased and immutable.
static inline NSString *string_from_text(Text text) {
    return [[[NSString alloc] _initWithText:text] autorelease];
}

/// nil appends nothing.
static inline void buffer_append_string(Buffer *buffer, NSString *string) {
    if (!string) return;
    LOCAL_TEXT(text, string);
    buffer_append(buffer, text);
}
