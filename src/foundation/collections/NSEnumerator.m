#include "Arrays.h"

@implementation NSEnumerator

- (id)nextObject {
    FAIL("a subclass of NSEnumerator must override this method");
}

- (NSArray *)allObjects {
    LOCAL_LIST(objects);
    for (id object; (object = [self nextObject]);) list_append(&objects, object);
    return array_from_list(&objects);
}

/// One object at a time, so that a loop that ends early leaves the rest to come.
- (NSUInteger)countByEnumeratingWithState:(NSFastEnumerationState *)state
                                  objects:(id[])buffer
                                    count:(NSUInteger)capacity {
    state->mutationsPtr = &state->state;
    state->itemsPtr = buffer;
    return capacity > 0 && (buffer[0] = [self nextObject]);
}

@end

@interface NSBlockEnumerator : NSEnumerator
@property(nonatomic, copy) id (^next)(void);
@end

@implementation NSBlockEnumerator

- (void)dealloc {
    [_next release];
    [super dealloc];
}

- (id)nextObject {
    return _next();
}

@end

NSEnumerator *enumerator_with_block(id (^next)(void)) {
    NSBlockEnumerator *enumerator = [NSBlockEnumerator new];
    enumerator.next = next;
    return [enumerator autorelease];
}

NSUInteger enumerate_by_selector(id collection, SEL selector, NSFastEnumerationState *state,
                                 id *buffer, NSUInteger capacity) {
    if (!state->state) state->state = (unsigned long)[collection performSelector:selector];
    state->itemsPtr = buffer;
    return capacity > 0 && (buffer[0] = [(NSEnumerator *)state->state nextObject]);
}
