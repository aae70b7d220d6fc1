// ldflags: -Wl,-z,now -Wl,-z,relro
#include "foundation.h"

id copy_in_plugin(id object) { return NSCopyObject(object, 0, NULL); }
