/* The runtime's own root class, from which Protocol descends. */
#ifndef ARCRT_OBJC_OBJECT_H
#define ARCRT_OBJC_OBJECT_H

#include "runtime.h"

#ifdef __OBJC__
OBJC_ROOT_CLASS
@interface Object {
    Class isa;
}
@end
#endif

#endif
