// Without Base, a mutation goes to the handler, then to the next definition, and is otherwise fatal.
// plugin: parts/mutation_reporter.c
#include "parts/enumeration.h"
#include "test.h"

#include <dlfcn.h>
#include <objc/runtime.h>

__attribute__((objc_root_class))
@interface Bag {
@public
    Class isa;
    id items[2];
    unsigned long version;
}
@end
@implementation Bag
- (unsigned long)countByEnumeratingWithState:(EnumerationState *)state
                                     objects:(id *)buffer
                                       count:(unsigned long)size {
    (void)buffer, (void)size;
    state->items = items;
    state->mutations = &version;
    return state->state++ ? 0 : 2;
}
@end

static Bag *bag;
static id handled;

static void handler(id collection) { handled = collection; }

static void mutate_while_enumerating(void) {
    for (id item in bag) (void)item, bag->version++;
}

int main(void) {
    bag = class_createInstance(objc_getClass("Bag"), 0);
    CHECK_FATAL(mutate_while_enumerating, "class Bag", "mutated while being enumerated");

    void *reporter = dlopen("libmutation_reporter.so", RTLD_NOW | RTLD_GLOBAL);
    CHECK_MSG(reporter, "%s", dlerror());
    void **reported = dlsym(reporter, "reported_collection");

    objc_setEnumerationMutationHandler(handler);
    mutate_while_enumerating();
    CHECK(handled == bag && !*reported);

    objc_setEnumerationMutationHandler(NULL);
    mutate_while_enumerating();
    CHECK_PTR_EQ(*reported, bag);
    object_dispose(bag);
}
