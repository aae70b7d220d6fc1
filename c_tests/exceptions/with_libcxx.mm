// The handlers of Objective-C++ work with LLVM's C++ library too, also where the addresses of its
// functions are those of the program's own stubs.
// with: ../support/tracked.m
// cflags: -stdlib=libc++
// ldflags: -lgcc_s -lc++ -lc++abi
// variant: -fno-pic -no-pie
// variant: clang-19 abi-2.2 -fno-pic -no-pie bfd
// skip: qemu (no libc++ for the other CPU)
// skip: asan tsan (their runtimes bring libstdc++)
#include "parts/handlers.h"
#include <version>

#ifndef _LIBCPP_VERSION
#error "this is not libc++"
#endif

// Any plain C++ function with a handler takes this address.
extern "C" void __gxx_personality_v0();
static void (*volatile personality)();
__attribute__((constructor)) static void take_the_address() { personality = __gxx_personality_v0, CHECK(personality); }
