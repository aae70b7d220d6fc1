// Formatting. Conversions may number their arguments, so a first pass learns each one's type.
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

typedef struct {
    /// Indexed by number, so the first is unused.
    Argument *all;
    size_t capacity;
    ArgumentNumber last;
    Argument local[16];
} Arguments;

static void free_arguments(Arguments *arguments) {
    if (arguments->all != arguments->local) free(arguments->all);
}

static bool is_real(char letter) {
    return strchr("fFeEgGaA", letter);
}

static Type type_of(const Piece *piece) {
    if (strchr("@psSn", piece->letter)) return TYPE_POINTER;
    if (is_real(piece->letter)) {
        return piece->size == SIZE_LONG_DOUBLE ? TYPE_LONG_DOUBLE : TYPE_DOUBLE;
    }
    return piece->size >= SIZE_LONG && !strchr("cC", piece->letter) ? TYPE_LONG : TYPE_INT;
}

static const char UNUSED_ARGUMENT[] = "a numbered argument is never used, so its type is unknown";

static void expect(Arguments *arguments, ArgumentNumber number, Type type, Text format) {
    if (number == 0) return;
    // Each argument takes at least one character to use.
    if (number > format.length) fail_in_format(format, UNUSED_ARGUMENT);
    if (number >= arguments->capacity) {
        Argument *grown = reallocate(NULL, 2 * number, sizeof *grown);
        memcpy(grown, arguments->all, (arguments->last + 1) * sizeof *grown);
        free_arguments(arguments);
        arguments->all = grown;
        arguments->capacity = 2 * number;
    }
    while (arguments->last < number) arguments->all[++arguments->last].type = TYPE_UNKNOWN;
    Type *known = &arguments->all[number].type;
    if (*known != TYPE_UNKNOWN && *known != type) {
        fail_in_format(format, "one argument is used with two types");
    }
    *known = type;
}

static void collect(Arguments *arguments, Text format, va_list list) {
    FormatParser parser = {.format = format};
    for (Piece piece; parse_piece(&parser, &piece) && piece.letter;) {
        expect(arguments, piece.width.argument, TYPE_INT, format);
        expect(arguments, piece.precision.argument, TYPE_INT, format);
        expect(arguments, piece.argument, type_of(&piece), format);
    }
    for (ArgumentNumber number = 1; number <= arguments->last; number++) {
        Argument *argument = &arguments->all[number];
        switch (argument->type) {
        case TYPE_INT: argument->integer = va_arg(list, int); break;
        case TYPE_LONG: argument->integer = va_arg(list, long); break;
        case TYPE_POINTER: argument->pointer = va_arg(list, void *); break;
        case TYPE_DOUBLE: argument->real = va_arg(list, double); break;
        case TYPE_LONG_DOUBLE: argument->long_real = va_arg(list, long double); break;
        case TYPE_UNKNOWN: fail_in_format(format, UNUSED_ARGUMENT);
        }
    }
}

/// Replaces each `*` with its argument. Afterwards the width is never negative.
static void resolve_amounts(Piece *piece, const Arguments *arguments, Text format) {
    if (piece->precision.argument) {
        piece->precision.value = (int)arguments->all[piece->precision.argument].integer;
    }
    if (piece->width.argument) {
        long width = arguments->all[piece->width.argument].integer;
        if (width == INT_MIN) fail_in_format(format, "a width is too large");
        if (width < 0) piece->flags |= FLAG_LEFT;
        piece->width.value = (int)labs(width);
    } else if (piece->width.value < 0) {
        piece->width.value = 0;
    }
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

static void append_number(Buffer *buffer, const Piece *piece, const Argument *argument) {
    static const char *const modifiers[] = {"hh", "h", "", "l", "l"};
    char format[16] = "%", *next = format + 1;
    for (size_t bit = 0; FLAG_CHARACTERS[bit]; bit++) {
        if (piece->flags & 1 << bit) *next++ = FLAG_CHARACTERS[bit];
    }
    next = stpcpy(next, "*.*");
    if (!is_real(piece->letter)) next = stpcpy(next, modifiers[piece->size]);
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
        buffer_append_utf8(scratch, pointer, size, REPLACE_INVALID);
    }
    return buffer_text(scratch);
}

static void append_padded(Buffer *buffer, const Piece *piece, const Argument *argument) {
    LOCAL_BUFFER(scratch);
    Text text = text_of(piece, argument, &scratch);
    size_t width = (size_t)piece->width.value,
           padding = width > text.length ? width - text.length : 0;
    if (!(piece->flags & FLAG_LEFT)) buffer_append_spaces(buffer, padding);
    buffer_append(buffer, text);
    if (piece->flags & FLAG_LEFT) buffer_append_spaces(buffer, padding);
}

void buffer_append_format(Buffer *buffer, NSString *string, va_list list) {
    // A private copy, since a -description may change a mutable format.
    LOCAL_BUFFER(scratch);
    LOCAL_BUFFER(copy);
    buffer_append(&copy, [string _textUsing:&scratch]);
    Text format = buffer_text(&copy);

    __attribute__((cleanup(free_arguments))) Arguments arguments;
    arguments.all = arguments.local;
    arguments.capacity = sizeof arguments.local / sizeof *arguments.local;
    arguments.last = 0;
    collect(&arguments, format, list);

    FormatParser parser = {.format = format};
    for (Piece piece; parse_piece(&parser, &piece);) {
        buffer_append(buffer, piece.literal);
        // %n takes its argument and writes nothing through it.
        if (piece.letter == 0 || piece.letter == 'n') continue;
        resolve_amounts(&piece, &arguments, format);
        if (piece.letter == '%') {
            buffer_append(buffer, ascii_text("%", 1));
        } else if (strchr("@pcCsS", piece.letter)) {
            append_padded(buffer, &piece, &arguments.all[piece.argument]);
        } else {
            append_number(buffer, &piece, &arguments.all[piece.argument]);
        }
    }
}
