#include <Foundation/Foundation.h>

static NSNull *shared;

@implementation NSNull

+ (void)initialize {
    if (self == [NSNull class]) shared = [super allocWithZone:NULL];
}

+ (NSNull *)null {
    return shared;
}

+ (instancetype)allocWithZone:(NSZone *)zone {
    (void)zone;
    return [shared retain];
}

- (id)copyWithZone:(NSZone *)zone {
    (void)zone;
    return [self retain];
}

- (NSString *)description {
    return @"<null>";
}

@end
