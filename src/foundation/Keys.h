// What the parts of key-value coding share.
#pragma once

#include "Support.h"

#pragma GCC visibility push(hidden)

typedef struct {
    /// `rest` is what follows the first dot, or nil if there is none.
    NSString *first, *rest;
} KeyPath;

KeyPath split_path(NSString *path);

/// How a class gives or takes the value of one key.
typedef struct {
    /// NULL if it is an ivar.
    IMP method;
    SEL selector;
    Ivar ivar;
    /// The value's encoding, with no qualifiers, and perhaps with more after it.
    const char *type;
} Accessor;

/// False if the object has neither a method nor an ivar for the key.
bool find_accessor(Accessor *accessor, id object, NSString *key, bool is_setter);

#pragma GCC visibility pop
