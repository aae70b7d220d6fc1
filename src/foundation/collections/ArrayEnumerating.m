// The methods of arrays that go through their objects.
#include "Arrays.h"

@implementation NSArray (Enumerating)

- (NSEnumerator *)objectEnumerator {
    __block NSUInteger index = 0;
    return enumerator_with_block(^id {
        if (index < count_of(self)) return object_at(self, index++);
        index = NSNotFound;
        return nil;
    });
}

/// Programs go backwards so that they can remove objects on the way.
- (NSEnumerator *)reverseObjectEnumerator {
    __block NSUInteger left = count_of(self);
    return enumerator_with_block(^id {
        left = MIN(left, count_of(self));
        return left ? object_at(self, --left) : nil;
    });
}

- (void)enumerateObjectsUsingBlock:(void (^)(id, NSUInteger, BOOL *))block {
    [self enumerateObjectsWithOptions:0 usingBlock:block];
}

/// The block may replace objects. Going backwards, it may also remove the one that it was given.
- (void)enumerateObjectsWithOptions:(NSEnumerationOptions)options
                         usingBlock:(void (^)(id, NSUInteger, BOOL *))block {
    REQUIRE_NONNULL(block);
    BOOL stop = NO;
    NSUInteger count = count_of(self);
    if (options & NSEnumerationReverse) {
        while (count-- > 0 && !stop) block(object_at(self, count), count, &stop);
        return;
    }
    Walk walk = start_walk(self);
    NSUInteger index = 0;
    for (; index < count && !stop && is_in_place(&walk); index++) {
        block(walk.objects[index], index, &stop);
    }
    for (; index < count && !stop; index++) {
        require_unchanged(self, count_of(self), count);
        block(object_at(self, index), index, &stop);
    }
}

- (void)makeObjectsPerformSelector:(SEL)selector {
    for (id object in self) [object performSelector:selector];
}

- (void)makeObjectsPerformSelector:(SEL)selector withObject:(id)argument {
    for (id object in self) [object performSelector:selector withObject:argument];
}

@end
