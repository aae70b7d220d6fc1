// A plug-in that takes over a block from its host.
// uses: nothing
#include <stdlib.h>

void consume(void *block) { free(block); }
