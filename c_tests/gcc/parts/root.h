// A root class with no Foundation, and a journal of what has happened.
#pragma once

#include "test.h"
#include <objc/message.h>
#include <objc/runtime.h>

__attribute__((objc_root_class))
@interface Root {
@public
    Class isa;
    int count;
}
+ (id)new;
+ (Class)class;
- (id)retain;
- (void)release;
- (id)autorelease;
- (id)copyWithZone:(void *)zone;
@end

void note(const char *event);
// The events since the last call, each followed by a space.
const char *journal(void);
#define CHECK_JOURNAL(expected) CHECK_STR_EQ(journal(), expected)
