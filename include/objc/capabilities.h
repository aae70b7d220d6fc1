/* The features that objc_test_capability() can be asked about. */
#ifndef ARCRT_OBJC_CAPABILITIES_H
#define ARCRT_OBJC_CAPABILITIES_H

#include <stdio.h>
#include <stdlib.h>
#include "runtime.h"

#define OBJC_CAP_EXCEPTIONS 0
#define OBJC_CAP_SYNCRONIZE 1 /* libobjc2's spelling */
#define OBJC_CAP_PROPERTIES 2
#define OBJC_CAP_PROPERTY_INTROSPECTION 3
#define OBJC_CAP_OPTIONAL_PROTOCOLS 4
#define OBJC_CAP_NONFRAGILE_IVARS 5
#define OBJC_CAP_TYPE_DEPENDENT_DISPATCH 6
#define OBJC_CAP_LOW_MEMORY 7
#define OBJC_DEVELOPER_MODE 8
#define OBJC_UNIFIED_EXCEPTION_MODEL 9
#define OBJC_CAP_REGISTERED_COMPATIBILITY_ALIASES 10
/* Because this is defined, GNUstep Base leaves allocating and counting to the runtime. */
#define OBJC_CAP_ARC 11
#define OBJC_CAP_GARBAGE_COLLECTION 12
#define OBJC_CAP_ASSOCIATED_REFERENCES 13
#define OBJC_CAP_SMALL_OBJECTS 14
#define OBJC_CAP_PROTOTYPES 15
/* Because this is defined, GNUstep Base uses the runtime's autorelease pools. */
#define OBJC_ARC_AUTORELEASE_DEBUG 16
#define OBJC_CAP_TRACING 17

/** At file scope: ends the program at start-up if the runtime lacks a feature. */
#define OBJC_REQUIRE_CAPABILITY(capability)                                       \
    __attribute__((constructor)) static void objc_require_##capability(void) {    \
        if (objc_test_capability(capability)) return;                             \
        fputs("This program needs a runtime that has " #capability "\n", stderr); \
        exit(1);                                                                  \
    }

#endif
