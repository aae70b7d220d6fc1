/* The integer types and the attribute that sources expect beside NSObject. It needs no library. */
#ifndef ARCRT_OBJC_NSOBJCRUNTIME_H
#define ARCRT_OBJC_NSOBJCRUNTIME_H

#include "objc.h"

typedef long NSInteger;
typedef unsigned long NSUInteger;
#define NSIntegerMax LONG_MAX
#define NSIntegerMin LONG_MIN
#define NSUIntegerMax ULONG_MAX

#ifndef NSINTEGER_DEFINED
#define NSINTEGER_DEFINED 1
#endif

/* Define it as 0 to leave -[NSObject init] unmarked. */
#ifndef NS_ENFORCE_NSOBJECT_DESIGNATED_INITIALIZER
#define NS_ENFORCE_NSOBJECT_DESIGNATED_INITIALIZER 1
#endif

/* Marks an initializer that the class's other initializers must go through. */
#ifndef NS_DESIGNATED_INITIALIZER
#if defined(__OBJC__) && defined(__clang__)
#define NS_DESIGNATED_INITIALIZER __attribute__((objc_designated_initializer))
#else
#define NS_DESIGNATED_INITIALIZER
#endif
#endif

#endif
