/* The class of protocol objects. */
#ifndef ARCRT_OBJC_PROTOCOL_H
#define ARCRT_OBJC_PROTOCOL_H

#include "Object.h"

#ifdef __OBJC__
@interface Protocol : Object
@end
#endif

#endif
