// cflags: -fobjc-runtime=gcc
#include "abi_guest.h"
