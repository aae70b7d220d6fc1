// with: ../support/tracked.m
// variant: clang-19 abi-2.2 lld
// variant: -fno-pic -no-pie
#include "parts/handlers.h"
