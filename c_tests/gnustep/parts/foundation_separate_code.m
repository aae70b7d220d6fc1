// Keeps the symbol table apart from the code, which GNU ld does by default only on x86-64.
// ldflags: -Wl,-z,separate-code
#include "foundation.m"
