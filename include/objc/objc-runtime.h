/* An older name for runtime.h. */
#include "runtime.h"
