// uses: archive
#include <arcrt.h>
#include <objc/objc-arc.h>

void use_the_runtime(void) {
    objc_autorelease(objc_retain(arcrt_new(arcrt_class_create("Guest", sizeof(void *), NULL))));
}
