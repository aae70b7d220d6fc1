#include "FormatParser.h"
#include "Strings.h"

void fail_in_format(Text format, const char *cause) {
    [NSException raise:NSInvalidArgumentException
                format:@"invalid format: %s, in \"%@\"", cause, string_from_text(format)];
    __builtin_unreachable();
}

/// The next unit, or 0 if there is none.
static inline unichar peek(const FormatParser *parser) {
    return parser->position < parser->format.length ? text_at(parser->format, parser->position) : 0;
}

static inline bool take(FormatParser *parser, char wanted) {
    bool is_next = peek(parser) == wanted;
    parser->position += is_next;
    return is_next;
}

/// -1 if there are no digits.
static inline int take_number(FormatParser *parser) {
    int number = -1;
    for (unichar digit; (digit = peek(parser)) >= '0' && digit <= '9'; parser->position++) {
        long grown = (number < 0 ? 0 : number * 10L) + (digit - '0');
        if (grown > INT_MAX) fail_in_format(parser->format, "a number is too large");
        number = (int)grown;
    }
    return number;
}

/// Takes `n$`, or nothing.
static inline ArgumentNumber take_argument_number(FormatParser *parser) {
    size_t start = parser->position;
    int number = take_number(parser);
    if (number > 0 && take(parser, '$')) return (ArgumentNumber)number;
    parser->position = start;
    return 0;
}

static inline Amount take_amount(FormatParser *parser) {
    if (!take(parser, '*')) return (Amount){take_number(parser), 0};
    return (Amount){-1, take_argument_number(parser) ?: ++parser->last_unnumbered};
}

static Size take_size(FormatParser *parser) {
    if (take(parser, 'h')) return take(parser, 'h') ? SIZE_CHAR : SIZE_SHORT;
    if (take(parser, 'L')) return SIZE_LONG_DOUBLE;
    if (take(parser, 'l')) {
        take(parser, 'l');
        return SIZE_LONG;
    }
    bool is_long = take(parser, 'q') || take(parser, 'j') || take(parser, 'z') || take(parser, 't');
    return is_long ? SIZE_LONG : SIZE_DEFAULT;
}

static inline Flags flag_for(unichar unit) {
    for (size_t bit = 0; unit <= '0' && FLAG_CHARACTERS[bit]; bit++) {
        if (unit == FLAG_CHARACTERS[bit]) return 1 << bit;
    }
    return 0;
}

static inline Kind kind_of(unichar letter) {
    switch (letter) {
    case '%': return KIND_PERCENT;
    case 'd': case 'D': case 'i': return KIND_SIGNED;
    case 'u': case 'U': case 'o': case 'O': case 'x': case 'X': return KIND_UNSIGNED;
    case 'f': case 'F': case 'e': case 'E': case 'g': case 'G':
    case 'a': case 'A': return KIND_REAL;
    case 'c': case 'C': return KIND_CHARACTER;
    case '@': case 'p': case 's': case 'S': case 'n': return KIND_POINTER;
    default: return KIND_NONE;
    }
}

/// Takes what follows a `%`.
static bool take_conversion(FormatParser *parser, Piece *piece) {
    piece->argument = piece->flags = 0;
    piece->width = piece->precision = (Amount){-1, 0};
    piece->size = SIZE_DEFAULT;
    if (kind_of(peek(parser)) == KIND_NONE) {
        piece->argument = take_argument_number(parser);
        for (Flags flag; (flag = flag_for(peek(parser))); parser->position++) piece->flags |= flag;
        piece->width = take_amount(parser);
        if (take(parser, '.')) {
            piece->precision = take_amount(parser);
            if (piece->precision.value < 0) piece->precision.value = 0;
        }
        piece->size = take_size(parser);
    }
    piece->letter = (char)peek(parser);
    piece->kind = kind_of(peek(parser));
    if (piece->kind == KIND_NONE) return false;
    parser->position++;
    if (piece->kind == KIND_PERCENT) {
        piece->argument = 0;
    } else if (!piece->argument) {
        piece->argument = ++parser->last_unnumbered;
    }
    return true;
}

/// The index of the next `%`, or the length.
static inline size_t find_percent(Text format, size_t index) {
    // A call repays only a long stretch.
    if (!format.is_wide && format.length - index > 32) {
        const char *start = format.units,
                   *found = memchr(start + index, '%', format.length - index);
        return found ? (size_t)(found - start) : format.length;
    }
    while (index < format.length && text_at(format, index) != '%') index++;
    return index;
}

bool parse_piece(FormatParser *parser, Piece *piece) {
    size_t start = parser->position, percent;
    while ((percent = find_percent(parser->format, parser->position)) < parser->format.length) {
        ArgumentNumber last_unnumbered = parser->last_unnumbered;
        parser->position = percent + 1;
        piece->literal = text_slice(parser->format, start, percent - start);
        if (take_conversion(parser, piece)) return true;
        parser->position = percent + 1;
        parser->last_unnumbered = last_unnumbered;
    }
    parser->position = parser->format.length;
    piece->literal = text_slice(parser->format, start, parser->position - start);
    piece->kind = KIND_NONE;
    return piece->literal.length > 0;
}
