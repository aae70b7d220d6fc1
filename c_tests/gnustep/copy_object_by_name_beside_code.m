// The library's symbol table is in the segment of its code.
// library: parts/foundation_shared_segment.m
#include "parts/copy_by_name.h"
