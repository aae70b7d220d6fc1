// Every image has its own copy of a protocol, and all of them come to mean one object.
// library: parts/adopting_library.m
// plugin: parts/adopting_plugin.m
// variant: clang-19 lld
// variant: -Wl,-Bsymbolic
// skip: static (the images share one runtime)
#include "parts/shared.h"
#include "test.h"
#include <dlfcn.h>

@implementation Host
@end

int main(void) {
    Protocol *shared = @protocol(Shared);
    CHECK_PTR_EQ(library_protocol(), shared);
    CHECK_PTR_EQ(objc_getProtocol("Shared"), shared);
    Protocol **list = class_copyProtocolList(objc_getClass("Early"), NULL);
    CHECK_PTR_EQ(list[0], shared);
    free(list);

    CHECK(!class_conformsToProtocol(objc_getClass("Host"), shared));
    void *plugin = dlopen("libadopting_plugin.so", RTLD_NOW);
    CHECK_MSG(plugin, "%s", dlerror());
    Protocol *(*plugin_protocol)(void) = dlsym(plugin, "plugin_protocol");
    CHECK_PTR_EQ(plugin_protocol(), shared);
    dlclose(plugin);

    CHECK(class_conformsToProtocol(objc_getClass("Host"), @protocol(Root)));
    list = protocol_copyProtocolList(objc_getProtocol("FromPlugin"), NULL);
    CHECK_PTR_EQ(list[0], shared);
    free(list);
}
