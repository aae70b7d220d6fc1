#include "Support.h"

/// The first entry of each pool. It owns the pool object, which therefore dies however its pool
/// is popped: by itself, with an outer pool, or at the thread's exit.
@interface NSAutoreleasePoolOwner : NSObject {
  @public
    NSAutoreleasePool *_pool;
}
@end

@implementation NSAutoreleasePoolOwner

- (void)dealloc {
    _objc_rootRelease(_pool);
    [super dealloc];
}

@end

@implementation NSAutoreleasePool {
    void *_token;
}

+ (void)addObject:(id)object {
    objc_autorelease(object);
}

- (instancetype)init {
    if (_token) FAIL("the pool is already initialised");
    _token = objc_autoreleasePoolPush();
    NSAutoreleasePoolOwner *owner = [NSAutoreleasePoolOwner new];
    owner->_pool = self;
    objc_autorelease(owner);
    return self;
}

- (void)drain {
    [self release];
}

- (oneway void)release {
    if (_token) {
        objc_autoreleasePoolPop(_token);
    } else {
        _objc_rootRelease(self);
    }
}

- (instancetype)retain {
    FAIL("a pool cannot be retained; it lasts until it or an outer pool is drained");
}

- (instancetype)autorelease {
    FAIL("a pool cannot be autoreleased; send it -drain");
}

@end
