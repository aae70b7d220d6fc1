// Under ARC, the prototypes hand over exactly the references that the functions do.
// uses: base
#include "test.h"
#include <arcrt.h>
#import <objc/NSObject.h>
#include <objc/objc-internal.h>

static __weak id weak;
static id strong;

#define CHECK_NOT_LEAKED(creation) \
    do {                           \
        @autoreleasepool {         \
            id object = creation;  \
            CHECK(object);         \
            weak = object;         \
        }                          \
        CHECK(!weak);              \
    } while (0)

int main(void) {
    Class root = [NSObject class];
    CHECK_NOT_LEAKED(class_createInstance(root, 0));
    CHECK_NOT_LEAKED(_objc_rootAlloc(root));
    CHECK_NOT_LEAKED(_objc_rootAllocWithZone(root, NULL));
    CHECK_NOT_LEAKED(object_copy([NSObject new], 0));
    CHECK_NOT_LEAKED(arcrt_new(arcrt_class_create("Plain", 16, NULL)));

    // An unqualified `id *` would refuse the address of a global.
    @autoreleasepool {
        objc_storeStrong(&strong, [NSObject new]);
        objc_storeWeak(&weak, strong);
        CHECK(objc_loadWeakRetained(&weak) == strong && strong);
        objc_storeStrong(&strong, nil);
    }
    CHECK(!weak);

    Protocol *__unsafe_unretained *protocols = class_copyProtocolList(root, NULL);
    CHECK_STR_EQ(protocol_getName(protocols[0]), "NSObject");
    free(protocols);
}
