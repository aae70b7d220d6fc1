// Base as part of the program, where only its classes give it away.
#include "foundation.m"

@interface GSMutableString : MockObject
@end
@implementation GSMutableString
@end
