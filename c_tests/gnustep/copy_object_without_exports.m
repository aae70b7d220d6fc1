// GNU ld gives an image that exports nothing a hash table that does not count its imports.
// library: parts/foundation.m parts/copier_without_exports.c
#include "parts/habits.h"

static id (*registered)(id);

void register_copier(id (*copier)(id)) { registered = copier; }

int main(void) { check_copy_starts_afresh(registered); }
