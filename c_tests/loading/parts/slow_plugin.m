// ldflags: -Wl,-z,now
#include <objc/runtime.h>
#include "slow_relocation.h"

static SEL selector(void) { return @selector(inSlowPlugin); }
SLOW_TO_RELOCATE(chosen, selector);

SEL selector_in_plugin(void) { return chosen(); }
