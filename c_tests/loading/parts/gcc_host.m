// cflags: -fobjc-runtime=gcc
#include "abi_host.h"
