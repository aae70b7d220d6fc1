// A check that a statement raises an exception whose description holds every part.
#pragma once

#include "test.h"

#import <Foundation/Foundation.h>

static inline NSException *raised_by(void (^action)(void)) {
    @try {
        action();
    } @catch (NSException *exception) {
        return exception;
    }
    FAIL("no exception was raised");
}

#define CHECK_RAISES(statement, ...) \
    CHECK_CONTAINS(raised_by(^{ statement; }).description.UTF8String, __VA_ARGS__)
