// What the compiler did not see of a superclass costs no ivar its alignment or a byte of its own.
#include "test.h"
#include <objc/runtime.h>
#pragma clang diagnostic ignored "-Wattribute-packed-for-bitfield"

__attribute__((objc_root_class))
@interface Root {
    Class isa;
}
@end
@implementation Root
@end

// Each subclass is compiled before the implementation of its superclass.
@interface Seen : Root { long seen; } @end
@interface Filter : Seen { @public _Alignas(16) float taps[4]; } @end
@implementation Filter @end
@implementation Seen { long hidden; } @end

// An empty ivar at the very end shows nothing of its alignment.
@interface Terse : Root @end
@interface Samples : Terse { @public long count; _Alignas(16) float values[]; } @end
@implementation Samples @end
@interface Padded : Terse { @public int count; _Alignas(16) float values[]; } @end
@implementation Padded @end
@interface Empty : Terse { @public long count; _Alignas(16) float values[0]; } @end
@implementation Empty @end
@implementation Terse { long hidden; } @end

__attribute__((objc_root_class))
@interface Bare @end
@interface OnBare : Bare { @public _Alignas(16) long pair[2]; } @end
@implementation OnBare @end
@implementation Bare @end

@interface Packed : Root { char first; } - (int)fill; - (int)last; @end
@interface AfterPacked : Packed { @public unsigned char next; } @end
@implementation AfterPacked @end
@implementation Packed {
    long word;
    unsigned char half : 4, last : 8 __attribute__((packed));
}
- (int)fill { return last = 255; }
- (int)last { return last; }
@end

// The bit-fields' integers push `port` along.
@interface Header : Root {
  @public
    unsigned short length, version : 8, flags : 8;
    _Alignas(4) unsigned short port;
}
@end
@implementation Header @end

// No compiler can have missed anything here, so nothing is spent.
@interface Pair : Root { long first, second; } @end
@implementation Pair @end

#define CHECK_ALIGNED(Type, ivar, alignment)                               \
    do {                                                                   \
        Type *object = class_createInstance(objc_getClass(#Type), 0);      \
        volatile uintptr_t address = (uintptr_t)&object->ivar;             \
        CHECK_EQ(address % alignment, 0);                                  \
        object_dispose(object);                                            \
    } while (0)

int main(void) {
    CHECK_ALIGNED(Filter, taps, 16);
    CHECK_ALIGNED(Samples, values, 16);
    CHECK_ALIGNED(Padded, values, 16);
    CHECK_ALIGNED(Empty, values, 16);
    CHECK_ALIGNED(OnBare, pair, 16);
    CHECK_ALIGNED(Header, port, 4);
    AfterPacked *packed = class_createInstance(objc_getClass("AfterPacked"), 0);
    [packed fill];
    packed->next = 0;
    CHECK_EQ([packed last], 255);
    object_dispose(packed);
    CHECK_EQ(class_getInstanceSize(objc_getClass("Pair")), 24);
}
