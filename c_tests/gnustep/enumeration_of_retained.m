// An immutable collection may name its own first word as the one that a mutation would change.
// variant: -fobjc-legacy-dispatch
#include "parts/enumeration.h"
#include "test.h"

#include <objc/message.h>
#include <objc/objc-arc.h>
#include <objc/runtime.h>

enum { BATCH = 2, BATCHES = 3 };

__attribute__((objc_root_class))
@interface Frozen {
    Class isa;
    id items[BATCH];
}
@end
@implementation Frozen
- (unsigned long)countByEnumeratingWithState:(EnumerationState *)state
                                     objects:(id *)buffer
                                       count:(unsigned long)size {
    (void)buffer, (void)size;
    state->items = items;
    state->mutations = (unsigned long *)self;
    return state->state++ < BATCHES ? BATCH : 0;
}
- (void)dealloc { object_dispose(self); }
@end

@interface Heir : Frozen
@end
@implementation Heir
- (unsigned long)countByEnumeratingWithState:(EnumerationState *)state
                                     objects:(id *)buffer
                                       count:(unsigned long)size {
    return [super countByEnumeratingWithState:state objects:buffer count:size];
}
@end

@interface AppleHeir : Frozen
@end
@implementation AppleHeir
- (unsigned long)countByEnumeratingWithState:(EnumerationState *)state
                                     objects:(id *)buffer
                                       count:(unsigned long)size {
    unsigned long (*send)(struct objc_super *, SEL, void *, id *, unsigned long) = (void *)objc_msgSendSuper;
    return send(&(struct objc_super){self, objc_getClass("Frozen")}, _cmd, state, buffer, size);
}
@end

static void change_the_isa_while_enumerating(const char *class) {
    id collection = class_createInstance(objc_getClass(class), 0), weak = nil;
    int seen = 0;
    for (id item in collection) {
        (void)item, seen++;
        objc_retain(collection);
        if (seen == 2) objc_storeWeak(&weak, collection);
        if (seen == 3) objc_setAssociatedObject(collection, &seen, collection, OBJC_ASSOCIATION_ASSIGN);
    }
    CHECK_EQ(seen, BATCH * BATCHES);
    for (int i = 0; i <= seen; i++) objc_release(collection);
    CHECK_PTR_EQ(weak, nil);
}

int main(void) {
    // The second round finds the caches filled.
    for (int round = 0; round < 2; round++) {
        change_the_isa_while_enumerating("Frozen");
        change_the_isa_while_enumerating("Heir");
        change_the_isa_while_enumerating("AppleHeir");
    }
    Class frozen = objc_getClass("Frozen");
    SEL selector = @selector(countByEnumeratingWithState:objects:count:);
    CHECK_PTR_EQ(class_getMethodImplementation(frozen, selector),
                 method_getImplementation(class_getInstanceMethod(frozen, selector)));
}
