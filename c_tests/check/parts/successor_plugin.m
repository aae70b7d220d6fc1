// The same code at the same offsets, under another name.
// cflags: -x c -fblocks
#define call_back call_anew
#include "blocks_plugin.m"
