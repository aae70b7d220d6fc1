// A root class that counts its live instances. Add `// with: ../support/tracked.m`.
#pragma once

#include "test.h"
#include <objc/objc-arc.h>
#include <objc/runtime.h>

__attribute__((objc_root_class))
@interface Tracked {
    Class isa;
}
+ (instancetype)new;
+ (Class)class;
+ (long)live;
- (void)dealloc;
@end

#define CHECK_LIVE(expected) CHECK_EQ([Tracked live], expected)
