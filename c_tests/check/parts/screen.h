// A class with which to make a cycle, for tests of when the search runs.
#pragma once

#include "leaks.h"
#include <Foundation/Foundation.h>

@interface Screen : NSObject
@property(nonatomic) id next;
@property(nonatomic, weak) id previous;
@end

@implementation Screen
@end

static Screen *top;

OWN_FRAME static void cycle(void) {
    Screen *screen = [Screen new];
    screen.next = [NSMutableArray arrayWithObject:screen];
}

static const char *const path = ": Screen._next -> NSMutableArray -> Screen";
