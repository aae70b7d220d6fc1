#include "tracked.h"

// Defined by the program, and called from each +load.
void note(const char *event);

@interface Parent : Tracked
+ (const char *)origin;
@end
