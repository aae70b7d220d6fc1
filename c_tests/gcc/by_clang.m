// clang can emit this ABI too, and the program may be linked against arcrt itself.
// cflags: -fobjc-runtime=gcc
// with: parts/root_by_clang.m
#include "parts/language.h"

int main(void) { run_language_tests(); }
