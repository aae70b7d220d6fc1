#include "journal.h"

@interface Plugin : Tracked
@end
@implementation Plugin
@end
