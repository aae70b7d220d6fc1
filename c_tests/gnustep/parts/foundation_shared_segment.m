// Puts the symbol table in one segment with the code, as GNU ld does on aarch64.
// ldflags: -fuse-ld=lld -Wl,--no-rosegment
#include "foundation.m"
