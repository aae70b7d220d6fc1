// Specimen is a compiled class whose instances keep the ledger, with or without ARC. The test needs
// the directive `uses: base`.
#pragma once
#include "ledger.h"
#include <objc/NSObject.h>
#include <objc/objc-arc.h>
#include <objc/runtime.h>

// For a variable that must own its object until the end of its scope.
#define PRECISE __attribute__((objc_precise_lifetime))

@interface Specimen : NSObject {
    Pulse _pulse;
    char _name;
}
// An instance whose death marks the trail with `name`.
+ (instancetype)newNamed:(char)name;
- (BOOL)isAlive;
@end

@implementation Specimen
+ (instancetype)newNamed:(char)name {
    Specimen *object = [self new];
    object->_name = name;
    return object;
}

- (instancetype)init {
    if ((self = [super init])) record_birth(&_pulse);
    return self;
}

- (BOOL)isAlive { return has_pulse(&_pulse); }

- (void)dealloc {
    record_death(&_pulse);
    if (_name) mark(_name);
#if !__has_feature(objc_arc)
    [super dealloc];
#endif
}
@end
