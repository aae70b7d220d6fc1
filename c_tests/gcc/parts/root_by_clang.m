// cflags: -fobjc-runtime=gcc
#include "root.m"
