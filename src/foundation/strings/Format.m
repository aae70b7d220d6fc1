// Formatting.
#include "FormatParser.h"
#include "Strings.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#pragma mark Arguments

typedef enum {
    TYPE_UNKNOWN,
    TYPE_INT,
    TYPE_LONG,
    TYPE_POINTER,
    TYPE_DOUBLE,
    TYPE_LONG_DOUBLE
} Type;

typedef struct {
    Type type;
    union {
        long integer;
        const void *pointer;
        double real;
        long double long_real;
    };
} Argument;

/// Arguments are read as they are used, for as long as that is in order. Otherwise a pass over the
/// format learns each one's type, and they are all read again.
typedef struct {
    Text format;
    va_list from_start, rest;
    ArgumentNumber taken;
    /// NULL until that pass. Indexed by number, so the first is unused.
    Argument *all;
    size_t capacity;
    ArgumentNumber last;
    /// The latest to be read in order.
    Argument latest;
} Arguments;

static void free_arguments(Arguments *arguments) {
    va_end(arguments->from_start);
    va_end(arguments->rest);
    if (arguments->all) free(arguments->all);
}

static inline Type type_of(const Piece *piece) {
    if (piece->kind == KIND_POINTER) return TYPE_POINTER;
    if (piece->kind == KIND_REAL) {
        return piece->size == SIZE_LONG_DOUBLE ? TYPE_LONG_DOUBLE : TYPE_DOUBLE;
    }
    return piece->size >= SIZE_LONG && piece->kind != KIND_CHARACTER ? TYPE_LONG : TYPE_INT;
}

static const char UNUSED_ARGUMENT[] = "a numbered argument is never used, so its type is unknown";

static void expect(Arguments *arguments, ArgumentNumber number, Type type) {
    Text format = arguments->format;
    if (number == 0) return;
    // Each argument takes at least one character to use.
    if (number > format.length) fail_in_format(format, UNUSED_ARGUMENT);
    if (number >= arguments->capacity) {
        arguments->all = reallocate(arguments->all, 2 * number, sizeof(Argument));
        arguments->capacity = 2 * number;
    }
    while (arguments->last < number) arguments->all[++arguments->last].type = TYPE_UNKNOWN;
    Type *known = &arguments->all[number].type;
    if (*known != TYPE_UNKNOWN && *known != type) {
        fail_in_format(format, "one argument is used with two types");
    }
    *known = type;
}

/// Reads the next in the list, as the type that `argument` has.
static inline void read_argument(Argument *argument, va_list *list, Text format) {
    switch (argument->type) {
    case TYPE_INT: argument->integer = va_arg(*list, int); break;
    case TYPE_LONG: argument->integer = va_arg(*list, long); break;
    case TYPE_POINTER: argument->pointer = va_arg(*list, void *); break;
    case TYPE_DOUBLE: argument->real = va_arg(*list, double); break;
    case TYPE_LONG_DOUBLE: argument->long_real = va_arg(*list, long double); break;
    case TYPE_UNKNOWN: fail_in_format(format, UNUSED_ARGUMENT);
    }
}

static void collect(Arguments *arguments) {
    FormatParser parser = {.format = arguments->format};
    for (Piece piece; parse_piece(&parser, &piece) && piece.kind != KIND_NONE;) {
        expect(arguments, piece.width.argument, TYPE_INT);
        expect(arguments, piece.precision.argument, TYPE_INT);
        expect(arguments, piece.argument, type_of(&piece));
    }
    for (ArgumentNumber number = 1; number <= arguments->last; number++) {
        read_argument(&arguments->all[number], &arguments->from_start, arguments->format);
    }
}

/// Valid until the next call.
static inline const Argument *argument_at(Arguments *arguments, ArgumentNumber number, Type type) {
    if (!arguments->all && number == ++arguments->taken) {
        arguments->latest.type = type;
        read_argument(&arguments->latest, &arguments->rest, arguments->format);
        return &arguments->latest;
    }
    if (!arguments->all) collect(arguments);
    return &arguments->all[number];
}

/// Replaces each `*` with its argument. Afterwards the width is never negative.
static void resolve_amounts(Piece *piece, Arguments *arguments) {
    if (piece->width.argument) {
        long width = argument_at(arguments, piece->width.argument, TYPE_INT)->integer;
        if (width == INT_MIN) fail_in_format(arguments->format, "a width is too large");
        if (width < 0) piece->flags |= FLAG_LEFT;
        piece->width.value = (int)labs(width);
    } else if (piece->width.value < 0) {
        piece->width.value = 0;
    }
    ArgumentNumber precision = piece->precision.argument;
    if (precision) {
        piece->precision.value = (int)argument_at(arguments, precision, TYPE_INT)->integer;
    }
}

static inline void append_padded(Buffer *buffer, const Piece *piece, Text text) {
    size_t width = (size_t)piece->width.value;
    bool is_short = width > text.length, is_left = piece->flags & FLAG_LEFT;
    if (is_short && !is_left) buffer_append_repeated(buffer, ' ', width - text.length);
    buffer_append(buffer, text);
    if (is_short && is_left) buffer_append_repeated(buffer, ' ', width - text.length);
}

#pragma mark Numbers

/// Appends ASCII output of the C library, whose decimal point is "." whatever the locale.
static void append_printed(Buffer *buffer, const char *format, ...) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), previous = uselocale(plain);
    char local[128], *bytes = local;
    va_list list;
    va_start(list, format);
    int length = vsnprintf(local, sizeof local, format, list);
    va_end(list);
    if (length >= (int)sizeof local) {
        va_start(list, format);
        length = vasprintf(&bytes, format, list);
        va_end(list);
    }
    uselocale(previous);
    freelocale(plain);
    if (length < 0) fail_fatally("cannot format a number with so large a width or precision");
    buffer_append(buffer, ascii_text(bytes, (size_t)length));
    if (bytes != local) free(bytes);
}

/// The usual forms of integer, in a fraction of the C library's time. False for any other.
static bool append_plain_integer(Buffer *buffer, const Piece *piece, const Argument *argument) {
    enum { ROOM = 24 };
    bool is_octal = (piece->letter | 0x20) == 'o', is_hex = (piece->letter | 0x20) == 'x';
    if (piece->kind == KIND_REAL || is_octal || piece->size < SIZE_DEFAULT ||
        piece->flags & ~(FLAG_LEFT | FLAG_ZERO) || piece->precision.value >= 0 ||
        piece->width.value > ROOM) {
        return false;
    }
    bool is_negative = piece->kind == KIND_SIGNED && argument->integer < 0;
    uint64_t rest = is_negative ? -(uint64_t)argument->integer : (uint64_t)argument->integer;
    if (argument->type == TYPE_INT) rest = (uint32_t)rest;
    const char *digits = piece->letter == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
    char bytes[ROOM], *end = bytes + ROOM, *start = end;
    do {
        *--start = digits[is_hex ? rest % 16 : rest % 10];
        rest = is_hex ? rest / 16 : rest / 10;
    } while (rest > 0);
    while (piece->flags == FLAG_ZERO && end - start + is_negative < piece->width.value) {
        *--start = '0';
    }
    if (is_negative) *--start = '-';
    append_padded(buffer, piece, ascii_text(start, (size_t)(end - start)));
    return true;
}

static void append_number(Buffer *buffer, const Piece *piece, const Argument *argument) {
    if (append_plain_integer(buffer, piece, argument)) return;
    static const char *const modifiers[] = {"hh", "h", "", "l", "l"};
    char format[16] = "%", *next = format + 1;
    for (size_t bit = 0; FLAG_CHARACTERS[bit]; bit++) {
        if (piece->flags & 1 << bit) *next++ = FLAG_CHARACTERS[bit];
    }
    next = stpcpy(next, "*.*");
    if (piece->kind != KIND_REAL) next = stpcpy(next, modifiers[piece->size]);
    if (argument->type == TYPE_LONG_DOUBLE) *next++ = 'L';
    *next = strchr("DOU", piece->letter) ? piece->letter - 'A' + 'a' : piece->letter;

    int width = piece->width.value, precision = piece->precision.value;
    switch (argument->type) {
    case TYPE_INT: return append_printed(buffer, format, width, precision, (int)argument->integer);
    case TYPE_LONG: return append_printed(buffer, format, width, precision, argument->integer);
    case TYPE_DOUBLE: return append_printed(buffer, format, width, precision, argument->real);
    default: return append_printed(buffer, format, width, precision, argument->long_real);
    }
}

#pragma mark Text

/// What a conversion other than a number says, before padding. It may use the empty `scratch`.
static Text text_of(const Piece *piece, const Argument *argument, Buffer *scratch) {
    size_t limit = piece->precision.value < 0 ? SIZE_MAX : (size_t)piece->precision.value;
    const void *pointer = argument->pointer;
    Text text = ascii_text("(null)", strlen("(null)"));
    if (piece->letter == 'p') {
        bool pads_with_zeros = (piece->flags & (FLAG_ZERO | FLAG_LEFT)) == FLAG_ZERO;
        int digits = pads_with_zeros && piece->width.value > 2 ? piece->width.value - 2 : 1;
        append_printed(scratch, "0x%.*lx", digits, (uintptr_t)pointer);
    } else if (piece->letter == 'C') {
        buffer_append_code_point(scratch, (unichar)argument->integer);
    } else if (piece->letter == 'c') {
        uint32_t character = (uint32_t)argument->integer;
        buffer_append_code_point(scratch,
                                 piece->size == SIZE_LONG ? character : (uint8_t)character);
    } else if (piece->letter == '@' || !pointer) {
        NSString *description = [(id)pointer description];
        if (description) text = [description _textUsing:scratch];
        return text_slice(text, 0, text.length < limit ? text.length : limit);
    } else if (piece->letter == 'S') {
        text = wide_text(pointer, 0);
        while (text.length < limit && text_at(text, text.length)) text.length++;
        return text;
    } else if (piece->size == SIZE_LONG) {
        const wchar_t *characters = pointer;
        for (size_t i = 0; i < limit && characters[i]; i++) {
            buffer_append_code_point(scratch, (uint32_t)characters[i]);
        }
    } else {
        size_t size = limit == SIZE_MAX ? strlen(pointer) : strnlen(pointer, limit);
        text_from_utf8(&text, pointer, size, REPLACE_INVALID, scratch);
        return text;
    }
    return buffer_text(scratch);
}

void buffer_append_format(Buffer *buffer, NSString *string, va_list list) {
    // A copy, since a -description may change a mutable format.
    SCOPED id unchanging = [string copyWithZone:NULL];
    LOCAL_TEXT(format, unchanging);

    __attribute__((cleanup(free_arguments))) Arguments arguments;
    arguments.format = format;
    arguments.all = NULL;
    arguments.taken = arguments.capacity = arguments.last = 0;
    va_copy(arguments.from_start, list);
    va_copy(arguments.rest, list);

    FormatParser parser = {.format = format};
    for (Piece piece; parse_piece(&parser, &piece);) {
        buffer_append(buffer, piece.literal);
        if (piece.kind == KIND_NONE) break;
        resolve_amounts(&piece, &arguments);
        if (piece.kind == KIND_PERCENT) {
            buffer_append_unit(buffer, '%');
            continue;
        }
        const Argument *argument = argument_at(&arguments, piece.argument, type_of(&piece));
        // %n takes its argument and writes nothing through it.
        if (piece.letter == 'n') continue;
        if (piece.kind == KIND_POINTER || piece.kind == KIND_CHARACTER) {
            LOCAL_BUFFER(scratch);
            append_padded(buffer, &piece, text_of(&piece, argument, &scratch));
        } else {
            append_number(buffer, &piece, argument);
        }
    }
}
