// cflags: -fobjc-runtime=gcc
// ldflags: -Wl,-z,now
#include "old_program.h"
