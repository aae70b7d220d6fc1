// The program's own image loads while another thread is halfway through dlopen. The runtime must
// leave that library alone until the dynamic linker has relocated it.
// library: parts/foundation.m
// plugin: parts/slow_copier.c
// ldflags: -Wl,--no-as-needed -lstdc++
//
// With no C++ library linked, the runtime's search for one would happen to wait for that dlopen.
#include "opener.h"
#include "parts/habits.h"

__attribute__((constructor(101))) static void begin(void) { begin_opening("libslow_copier.so"); }

int main(void) { check_copy_starts_afresh((id(*)(id))dlsym(finish_opening(), "copy_in_plugin")); }
