// How collections describe themselves.
#include "Collections.h"
#include "strings/Strings.h"

/// Deeper collections are left out, so that a description cannot overflow the stack.
enum { MAX_DEPTH = 200 };

/// The collections that are being described, innermost first.
typedef struct Nest {
    id collection;
    const struct Nest *outer;
    unsigned depth;
} Nest;

static void append_object(Buffer *out, id object, const Nest *outer);

static void append_ascii(Buffer *out, const char *text) {
    buffer_append(out, ascii_text(text, strlen(text)));
}

static bool needs_quotes(Text text) {
    for (size_t i = 0; i < text.length; i++) {
        unichar unit = text_at(text, i), letter = unit | 0x20;
        if (!(unit >= '0' && unit <= '9') && !(letter >= 'a' && letter <= 'z')) return true;
    }
    return text.length == 0;
}

static void append_escaped(Buffer *out, unichar unit) {
    static const char special[] = "\"\\\a\b\f\v", letters[] = "\"\\abfv";
    const char *found = unit && unit < 0x80 ? strchr(special, unit) : NULL;
    char escape[sizeof "\\U0000"] = {(char)unit};
    if (found) {
        snprintf(escape, sizeof escape, "\\%c", letters[found - special]);
    } else if (unit >= 0x80) {
        snprintf(escape, sizeof escape, "\\U%04X", unit);
    } else if ((unit < ' ' && unit != '\t' && unit != '\n' && unit != '\r') || unit == 0x7f) {
        snprintf(escape, sizeof escape, "\\%03o", unit);
    }
    append_ascii(out, escape);
}

/// Out of line, to keep its buffer out of the frames that nest.
__attribute__((noinline)) static void append_quoted(Buffer *out, NSString *string) {
    LOCAL_TEXT(text, string ?: @"(null)");
    if (!needs_quotes(text)) {
        buffer_append(out, text);
        return;
    }
    append_ascii(out, "\"");
    for (size_t i = 0; i < text.length; i++) append_escaped(out, text_at(text, i));
    append_ascii(out, "\"");
}

static void append_elements(Buffer *out, const Nest *nest) {
    const char *separator = "";
    append_ascii(out, "(");
    for (id element in nest->collection) {
        append_ascii(out, separator);
        append_object(out, element, nest);
        separator = ", ";
    }
    append_ascii(out, ")");
}

static bool all_are_kinds_of(id<NSFastEnumeration> objects, Class class) {
    for (id object in objects) {
        if (![object isKindOfClass:class]) return false;
    }
    return true;
}

static void append_entries(Buffer *out, const Nest *nest) {
    NSDictionary *dictionary = nest->collection;
    NSArray *keys = [dictionary allKeys];
    if (all_are_kinds_of(keys, [NSString class]) || all_are_kinds_of(keys, [NSNumber class])) {
        keys = [keys sortedArrayUsingSelector:@selector(compare:)];
    }
    append_ascii(out, "{");
    for (id key in keys) {
        append_object(out, key, nest);
        append_ascii(out, " = ");
        append_object(out, [dictionary objectForKey:key], nest);
        append_ascii(out, "; ");
    }
    append_ascii(out, "}");
}

static void append_collection(Buffer *out, id collection, const Nest *outer) {
    Nest nest = {collection, outer, outer ? outer->depth + 1 : 0};
    bool is_left_out = nest.depth == MAX_DEPTH;
    for (; outer; outer = outer->outer) is_left_out |= outer->collection == collection;
    if (is_left_out) {
        append_ascii(out, "...");
    } else if ([collection isKindOfClass:[NSDictionary class]]) {
        append_entries(out, &nest);
    } else {
        append_elements(out, &nest);
    }
}

static void append_object(Buffer *out, id object, const Nest *outer) {
    if ([object isKindOfClass:[NSArray class]] || [object isKindOfClass:[NSDictionary class]] ||
        [object isKindOfClass:[NSSet class]] || [object isKindOfClass:[NSOrderedSet class]]) {
        append_collection(out, object, outer);
    } else if ([object isKindOfClass:[NSData class]]) {
        append_ascii(out, [[object description] UTF8String]);
    } else {
        append_quoted(out, [object description]);
    }
}

NSString *describe_collection(id collection) {
    LOCAL_BUFFER(out);
    append_collection(&out, collection, NULL);
    return string_from_buffer(&out);
}
