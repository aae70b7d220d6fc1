// The library's symbol table is in a segment of data.
// library: parts/foundation_separate_code.m
#include "parts/copy_by_name.h"
