// cflags: -fobjc-runtime=gnustep-1.9
// ldflags: -Wl,-z,now
#include "old_program.h"
