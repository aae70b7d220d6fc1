#include "FormatParser.h"
#include "Strings.h"

#include <string.h>

void fail_in_format(Text format, const char *cause) {
    [NSException raise:NSInvalidArgumentException
                format:@"invalid format: %s, in \"%@\"", cause, string_from_text(format)];
    __builtin_unreachable();
}

/// The next character, or 0 if there is none or it is not ASCII.
static char peek(const FormatParser *parser) {
    if (parser->position == parser->format.length) return 0;
    unichar unit = text_at(parser->format, parser->position);
    return unit <= 0x7f ? (char)unit : 0;
}

/// Takes the next character if it is one of `choices`, and returns where it stands among them.
static const char *take(FormatParser *parser, const char *choices) {
    char next = peek(parser);
    const char *choice = next ? strchr(choices, next) : NULL;
    if (choice) parser->position++;
    return choice;
}

/// -1 if there are no digits.
static int take_number(FormatParser *parser) {
    int number = -1;
    for (const char *digit; (digit = take(parser, "0123456789"));) {
        long grown = (number < 0 ? 0 : number * 10L) + (*digit - '0');
        if (grown > INT_MAX) fail_in_format(parser->format, "a number is too large");
        number = (int)grown;
    }
    return number;
}

/// Takes `n$`, or nothing.
static ArgumentNumber take_argument_number(FormatParser *parser) {
    size_t start = parser->position;
    int number = take_number(parser);
    if (number > 0 && take(parser, "$")) return (ArgumentNumber)number;
    parser->position = start;
    return 0;
}

static Amount take_amount(FormatParser *parser) {
    if (!take(parser, "*")) return (Amount){take_number(parser), 0};
    return (Amount){-1, take_argument_number(parser) ?: ++parser->last_unnumbered};
}

static Size take_size(FormatParser *parser) {
    if (take(parser, "h")) return take(parser, "h") ? SIZE_CHAR : SIZE_SHORT;
    if (take(parser, "L")) return SIZE_LONG_DOUBLE;
    if (!take(parser, "l")) return take(parser, "qjzt") ? SIZE_LONG : SIZE_DEFAULT;
    take(parser, "l");
    return SIZE_LONG;
}

/// Takes what follows a `%`.
static bool take_conversion(FormatParser *parser, Piece *piece) {
    static const char flag_characters[] = FLAG_CHARACTERS;
    piece->argument = take_argument_number(parser);
    for (const char *flag; (flag = take(parser, flag_characters));) {
        piece->flags |= 1 << (flag - flag_characters);
    }
    piece->width = take_amount(parser);
    piece->precision = (Amount){-1, 0};
    if (take(parser, ".")) {
        piece->precision = take_amount(parser);
        if (piece->precision.value < 0) piece->precision.value = 0;
    }
    piece->size = take_size(parser);
    const char *letter = take(parser, "@%dDiuUoOxXpcCsSfFeEgGaAn");
    if (!letter) return false;
    piece->letter = *letter;
    if (*letter == '%') {
        piece->argument = 0;
    } else if (!piece->argument) {
        piece->argument = ++parser->last_unnumbered;
    }
    return true;
}

bool parse_piece(FormatParser *parser, Piece *piece) {
    size_t start = parser->position;
    while (parser->position < parser->format.length) {
        if (text_at(parser->format, parser->position++) != '%') continue;
        FormatParser after_percent = *parser;
        *piece =
            (Piece){.literal = text_slice(parser->format, start, parser->position - 1 - start)};
        if (take_conversion(parser, piece)) return true;
        *parser = after_percent;
    }
    *piece = (Piece){.literal = text_slice(parser->format, start, parser->position - start)};
    return piece->literal.length > 0;
}
