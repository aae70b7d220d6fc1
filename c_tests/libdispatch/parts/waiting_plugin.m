// Objective-C that brings libdispatch with it, and waits for a worker while it is being loaded.
#include <dispatch/dispatch.h>
#include <dlfcn.h>

__attribute__((objc_root_class))
@interface Waiter
@end

@implementation Waiter
+ (void)load {
    dispatch_group_t group = dispatch_group_create();
    dispatch_function_t work = (dispatch_function_t)dlsym(RTLD_DEFAULT, "work_for_plugin");
    dispatch_group_async_f(group, dispatch_get_global_queue(0, 0), NULL, work);
    dispatch_group_wait(group, DISPATCH_TIME_FOREVER);
}
@end
