// Splits a format into literal text and conversions.
#pragma once

#include "Text.h"

#pragma GCC visibility push(hidden)

typedef enum {
    FLAG_LEFT = 1 << 0,
    FLAG_PLUS = 1 << 1,
    FLAG_SPACE = 1 << 2,
    FLAG_ALTERNATE = 1 << 3,
    FLAG_ZERO = 1 << 4,
    FLAG_GROUPING = 1 << 5,
} Flags;

/// The flags as they are written, in the order of their bits.
#define FLAG_CHARACTERS "-+ #0'"

/// Every modifier from `l` to `t` means 64 bits.
typedef enum { SIZE_CHAR, SIZE_SHORT, SIZE_DEFAULT, SIZE_LONG, SIZE_LONG_DOUBLE } Size;

/// What a conversion's letter asks for.
typedef enum {
    KIND_NONE,
    KIND_PERCENT,
    KIND_SIGNED,
    KIND_UNSIGNED,
    KIND_REAL,
    KIND_CHARACTER,
    KIND_POINTER,
} Kind;

/// Argument numbers start at 1, and 0 means that there is none.
typedef size_t ArgumentNumber;

/// A width or precision.
typedef struct {
    /// Negative if absent.
    int value;
    /// The argument that gives the value instead, for `*`.
    ArgumentNumber argument;
} Amount;

/// A run of literal text and the conversion that follows it, if any.
typedef struct {
    Text literal;
    /// The fields after this one are set only if there is a conversion.
    Kind kind;
    char letter;
    Flags flags;
    Amount width;
    Amount precision;
    Size size;
    ArgumentNumber argument;
} Piece;

/// Start one as `{.format = text}`.
typedef struct {
    Text format;
    size_t position;
    ArgumentNumber last_unnumbered;
} FormatParser;

/// False at the end of the format. A `%` that begins no known conversion is literal text.
bool parse_piece(FormatParser *parser, Piece *piece);

/// Raises an exception for a format that cannot be followed.
__attribute__((noreturn, cold)) void fail_in_format(Text format, const char *cause);

#pragma GCC visibility pop
