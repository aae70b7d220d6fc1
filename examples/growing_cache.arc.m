// A server whose cache grows for ever, for docs/heap.md. `growing_cache 60` serves for a minute.
// uses: base
#include <arcrt/Base.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { PICTURES = 20, PIXEL_BYTES = 4096 };

@interface Thumbnail : NSObject
@property(copy) NSString *key;
@property Thumbnail *older;
@end

@implementation Thumbnail {
    void *_pixels;
}
- (instancetype)init {
    if ((self = [super init])) _pixels = calloc(1, PIXEL_BYTES);
    return self;
}
- (void)dealloc {
    free(_pixels);
}
@end

@interface Cache : NSObject
@end

@implementation Cache {
    Thumbnail *_newest;
}
- (Thumbnail *)thumbnailFor:(NSString *)key {
    for (Thumbnail *known = _newest; known; known = known.older) {
        if ([known.key isEqual:key]) return known;
    }
    Thumbnail *fresh = [Thumbnail new];
    fresh.key = key;
    fresh.older = _newest;
    return _newest = fresh;
}
@end

@interface Request : NSObject
@property(copy) NSString *address;
@property Thumbnail *reply;
@end

@implementation Request
@end

static Cache *sharedCache;

static void serve(int visit) {
    Request *request = [Request new];
    request.address = [NSString stringWithFormat:@"/pictures/%d?visit=%d", visit % PICTURES, visit];
    // The bug: the key includes the query, so no two requests share one.
    request.reply = [sharedCache thumbnailFor:request.address];
}

int main(int count, char **arguments) {
    int requests = 100 * (count > 1 ? atoi(arguments[1]) : 1);
    sharedCache = [Cache new];
    for (int visit = 0; visit < requests; visit++) {
        @autoreleasepool {
            serve(visit);
        }
        if (count > 1) usleep(10000);
    }
    printf("served %d requests\n", requests);
}
