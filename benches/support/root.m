#include "root.h"

#include <Block.h>
#include <objc/objc-arc.h>

// Both runtimes export this, but libobjc2 has it in no header.
BOOL objc_create_block_classes_as_subclasses_of(Class superclass);

static _Thread_local long outstanding;

long objects_outstanding(void) { return outstanding; }

static id copy_block(id block, SEL selector __attribute__((unused))) { return _Block_copy(block); }

@implementation Root
// The setter of a block property sends one of these two messages, depending on the runtime.
+ (void)load {
    objc_create_block_classes_as_subclasses_of(self);
    Class blocks = (Class)objc_getClass("_NSBlock");
    class_addMethod(blocks, @selector(copy), (IMP)copy_block, "@16@0:8");
    class_addMethod(blocks, @selector(copyWithZone:), (IMP)copy_block, "@24@0:8^v16");
}

+ (instancetype)alloc {
    outstanding++;
    return class_createInstance(self, 0);
}

+ (instancetype)new { return [[self alloc] init]; }
+ (Class)class { return self; }
- (instancetype)init { return self; }
- (instancetype)retain { return objc_retain_fast_np(self); }
- (void)release { objc_release_fast_np(self); }
- (instancetype)autorelease { return objc_autorelease(self); }
- (void)_ARCCompliantRetainRelease {}

- (void)dealloc {
    outstanding--;
    object_dispose(self);
}
@end

@implementation Pair
@end
