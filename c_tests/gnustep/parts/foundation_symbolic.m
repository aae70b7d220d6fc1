// Calls its own functions directly, as distributions that link with this flag build Base.
// ldflags: -Wl,-Bsymbolic-functions
#include "foundation.m"
