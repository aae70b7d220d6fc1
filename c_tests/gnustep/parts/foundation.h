// A small library with the habits of GNUstep Base, so that the tests need no Base.
#pragma once

#include <objc/objc-arc.h>
#include <objc/runtime.h>
#include <stddef.h>

__attribute__((objc_root_class))
@interface MockObject {
    Class isa;
}
+ (id)new;
- (id)retain;
- (void)release;
- (id)autorelease;
- (void)dealloc;
// Calls NSCopyObject from inside the library.
- (id)copy;
@end

// Keeps weak references in a buffer that it moves and frees without telling the runtime.
@interface MockPointerArray : MockObject {
@public
    id *slots;
    size_t count;
}
- (void)add:(id)object;
- (void)addByInitialising:(id)object;
- (id)retainedObjectAt:(size_t)index;
@end

id NSCopyObject(id object, size_t extra_bytes, void *zone);

// The object last announced to the library's allocation statistics.
id mock_last_recorded(void);

// What the library's objc_enumerationMutation throws: the collection itself.
void objc_enumerationMutation(id collection);

// Keeps a block as `[block retain]` does when compiled for the 2.2 ABI.
id mock_keep_block(id block);

BOOL GSObjCIsKindOf(Class class, Class ancestor);
// Calls that from inside the library.
BOOL mock_is_kind_of(Class class, Class ancestor);
// How many times the library's own definition has run.
int mock_walks(void);

// Makes an instance in a stack buffer that holds `garbage`, and returns the class that it reports.
Class mock_class_of_stack_instance(Class class, size_t garbage);
