// The part of Foundation that the language's syntax needs, and that small programs use. Link
// with `pkg-config arcrt-foundation`. GNUstep Base has the rest, and takes this library's place.
#ifndef ARCRT_FOUNDATION_FOUNDATION_H
#define ARCRT_FOUNDATION_FOUNDATION_H

#include "NSArray.h"
#include "NSCharacterSet.h"
#include "NSData.h"
#include "NSDate.h"
#include "NSDictionary.h"
#include "NSEnumerator.h"
#include "NSError.h"
#include "NSException.h"
#include "NSIndexSet.h"
#include "NSKeyValueCoding.h"
#include "NSNull.h"
#include "NSObjCRuntime.h"
#include "NSOrderedSet.h"
#include "NSRange.h"
#include "NSSet.h"
#include "NSSortDescriptor.h"
#include "NSString.h"
#include "NSValue.h"

// Programs expect these to come with Foundation.
#include "../../Block.h"
#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#if defined(__BLOCKS__) && __has_include(<dispatch/dispatch.h>)
#include <dispatch/dispatch.h>
#endif

#endif
