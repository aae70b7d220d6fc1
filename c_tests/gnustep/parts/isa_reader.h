#pragma once
#include "foundation.h"
#pragma clang diagnostic ignored "-Wdeprecated-objc-isa-usage"

@interface Connector : MockObject
- (Class)ownIsa;
@end
