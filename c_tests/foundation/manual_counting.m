// NSAutoreleasePool and blocks without ARC.
// uses: base
// variant: clang-19 abi-2.2
#include "test.h"

#include <arcrt/Base.h>
#include <pthread.h>

// Volatile, since clang 14 assumes that popping a pool changes no static variable.
static volatile int deaths, pool_deaths;

@interface Probe : NSObject
@end
@implementation Probe
- (void)dealloc {
    deaths++;
    [super dealloc];
}
@end

@interface Pool : NSAutoreleasePool
@end
@implementation Pool
- (void)dealloc {
    pool_deaths++;
    [super dealloc];
}
@end

static void *abandon_pool(void *unused) {
    [Pool new];
    [[Probe new] autorelease];
    return unused;
}

static void pools(void) {
    NSAutoreleasePool *outer = [Pool new];
    [[Probe new] autorelease];
    NSAutoreleasePool *inner = [[Pool alloc] init];
    [NSAutoreleasePool addObject:[Probe new]];
    CHECK_EQ(deaths, 0);
    [inner release];
    CHECK(deaths == 1 && pool_deaths == 1);

    abandon_pool(NULL);
    [outer drain];
    CHECK(deaths == 3 && pool_deaths == 3);
    @autoreleasepool {
        abandon_pool(NULL);
    }
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, abandon_pool, NULL) == 0 &&
          pthread_join(thread, NULL) == 0);
    [[Pool alloc] release];
    CHECK(deaths == 5 && pool_deaths == 6);
}

static void blocks(void) {
    deaths = 0;
    Probe *probe = [Probe new];
    id (^on_stack)(void) =
        ^{
            return probe;
        },
       (^global)(void) = ^{
           return (id)nil;
       };
    CHECK([on_stack retain] == on_stack && [global copy] == global);
    [on_stack release];
    @autoreleasepool {
        id (^copied)(void) = [[on_stack copy] autorelease];
        [probe release];
        CHECK(copied != on_stack && copied() == probe && [copied retain] == copied);
        [copied release];
        CHECK_EQ(deaths, 0);
    }
    CHECK_EQ(deaths, 1);
}

static void literals_never_die(void) {
    NSString *literal = @"a constant string";
    for (int i = 0; i < 3; i++) [literal release], [@"tiny" release];
    CHECK_EQ([literal length], 17);
}

static void retain_pool(void) { [[NSAutoreleasePool new] retain]; }
static void autorelease_pool(void) { [[NSAutoreleasePool new] autorelease]; }

int main(void) {
    pools();
    blocks();
    literals_never_die();
    CHECK_FATAL(retain_pool, "a pool cannot be retained");
    CHECK_FATAL(autorelease_pool, "a pool cannot be autoreleased");
}
