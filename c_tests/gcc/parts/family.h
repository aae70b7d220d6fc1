#pragma once

#include "root.h"

@interface Parent : Root
- (const char *)who;
+ (const char *)kind;
@end

@interface Child : Parent
@end

@interface Bystander : Root
@end
