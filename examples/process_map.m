// Where things lie in a process. Each region is worked out from the address alone.
// uses: base
// with: process_map/other.c
// skip: asan (it moves local variables off the stack)
// stdout: code            a function
// stdout: constants       a C string
// stdout: constants       a block that captures nothing
// stdout: initialised     an initialised global
// stdout: initialised     a header's static, in this file
// stdout: initialised     a header's static, in another file
// stdout: initialised     a long string literal
// stdout: zeroed          a zeroed global
// stdout: heap            an object
// stdout: heap            a copied block
// stdout: stack           a local variable
// stdout: stack           a block that captures
// stdout: the pointer     a tagged number
#include "process_map/header.h"

#include <arcrt/Base.h>
#include <objc/objc-internal.h>
#include <stdio.h>

// The linker's and the C library's marks: see end(3).
extern char __executable_start[], _init[], _start[], etext[], data_start[], edata[], end[];

int initialised = 42, zeroed;

static const char *region(const char *address) {
    uintptr_t below_here = (uintptr_t)__builtin_frame_address(0);
    if ((uintptr_t)address - below_here < 65536) return "stack";
    if (address < __executable_start || address >= end) return "heap";
    // Linkers differ on which of these comes first, and on whether constants precede the code.
    if ((address >= _init || address >= _start) && address < etext) return "code";
    if (address < data_start) return "constants";
    return address < edata ? "initialised" : "zeroed";
}

__attribute__((noinline)) static void show(const char *what, const void *address) {
    printf("%#18lx  %-15s %s\n", (uintptr_t)address, region(address), what);
}

int main(void) {
    int local = 7;
    int (^capturing)(void) = ^{ return local; };
    id object = [NSObject new], copied = [capturing copy];

    show("a function", main);
    show("a C string", "text");
    show("a block that captures nothing", ^{});
    show("an initialised global", &initialised);
    show("a header's static, in this file", &in_header);
    show("a header's static, in another file", in_header_of_other_file());
    show("a long string literal", @"more than eight characters");
    show("a zeroed global", &zeroed);
    show("an object", object);
    show("a copied block", copied);
    show("a local variable", &local);
    show("a block that captures", capturing);
    const char *where = _objc_isTaggedPointer(@42) ? "the pointer" : "heap";
    printf("%#18lx  %-15s %s\n", (uintptr_t)@42, where, "a tagged number");

    [object release];
    [copied release];
    return &in_header == in_header_of_other_file();
}
