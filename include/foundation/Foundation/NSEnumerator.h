// Going through a collection.
#ifndef ARCRT_FOUNDATION_NSENUMERATOR_H
#define ARCRT_FOUNDATION_NSENUMERATOR_H

#include "NSObjCRuntime.h"

#ifdef __OBJC__
NS_ASSUME_NONNULL_BEGIN

@class NSArray<ObjectType>;

typedef struct {
    unsigned long state;
    id __unsafe_unretained _Nullable *_Nullable itemsPtr;
    unsigned long *_Nullable mutationsPtr;
    unsigned long extra[5];
} NSFastEnumerationState;

/// What `for (id object in collection)` calls. The loop raises NSGenericException if the word at
/// `mutationsPtr` changes.
@protocol NSFastEnumeration
- (NSUInteger)countByEnumeratingWithState:(NSFastEnumerationState *)state
                                  objects:(id __unsafe_unretained _Nullable[_Nonnull])buffer
                                    count:(NSUInteger)capacity;
@end

typedef NS_OPTIONS(NSUInteger, NSEnumerationOptions) {
    /// Allows other threads, but the block runs on the calling one all the same.
    NSEnumerationConcurrent = 1,
    NSEnumerationReverse = 2,
};

/// A subclass overrides `nextObject`.
@interface NSEnumerator<ObjectType> : NSObject <NSFastEnumeration>
/// nil after the last.
- (nullable ObjectType)nextObject;
/// Those that `nextObject` has not given yet.
@property(readonly, copy) NSArray<ObjectType> *allObjects;
@end

NS_ASSUME_NONNULL_END
#endif
#endif
