// Puts the symbol table in one segment with the code, so that only its callers can be redirected.
// ldflags: -fuse-ld=lld -Wl,--no-rosegment
#include "foundation.m"
