#pragma once

#include <objc/objc.h>

typedef struct {
    unsigned long state;
    id *items;
    unsigned long *mutations;
    unsigned long extra[5];
} EnumerationState;
