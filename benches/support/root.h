// A root class that uses only what arcrt and libobjc2 share, so that one binary runs on both.
#pragma once
#include <objc/runtime.h>

__attribute__((objc_root_class))
@interface Root {
    Class isa;
}
+ (instancetype)alloc;
+ (instancetype)new;
+ (Class)class;
- (instancetype)init;
- (void)dealloc;
@end

// Three words in all.
@interface Pair : Root
@property(atomic, strong) id first;
@property(nonatomic, strong) id second;
@end

// The instances that this thread has made, less those that it has freed.
long objects_outstanding(void);
