// arcrt-check and arcrt-heap see through the collections, and take no vacated slot for a reference.
// uses: foundation
// checks: own
// skip: qemu (it starts programs of the host)
#include "../check/parts/gallery.h"

#import <Foundation/Foundation.h>
#include <arcrt.h>

@interface Owner : NSObject
@property id held;
@property(weak) id watched;
@end
@implementation Owner
@end

@interface Kept : NSObject
@end
@implementation Kept
@end

NSMutableDictionary *registry;

#define CYCLE(scenario, ...)               \
    OWN_FRAME static void scenario(void) { \
        @autoreleasepool {                 \
            Owner *owner = [Owner new];    \
            owner.held = __VA_ARGS__;      \
        }                                  \
    }

static id grown_array(id object) {
    NSMutableArray *array = [NSMutableArray arrayWithObject:object];
    for (int i = 0; i < 100; i++) [array insertObject:@(i) atIndex:0];
    return array;
}

CYCLE(through_array, grown_array(owner))
CYCLE(through_value, @{@"owner" : owner})
CYCLE(through_key, @{@[ owner ] : @1})
CYCLE(through_set, [NSSet setWithObject:owner])
CYCLE(through_ordered_set, [NSOrderedSet orderedSetWithObject:owner])
CYCLE(through_error, [NSError errorWithDomain:@"D" code:1 userInfo:@{@"owners" : @[ owner ]}])

/// The registry's collections held the cycle once. They must not seem to hold it still.
OWN_FRAME static void after_removal(void) {
    @autoreleasepool {
        Owner *owner = [Owner new];
        owner.held = owner;
        NSMutableArray *front = [@[ owner, @1, @2 ] mutableCopy], *back = [@[ @1, owner ] mutableCopy];
        NSMutableSet *set = [NSMutableSet setWithArray:back];
        registry = [@{@1 : front, @2 : back, @3 : set, @4 : owner} mutableCopy];
        [front removeObjectAtIndex:0];
        [back removeLastObject];
        [set removeObject:owner];
        registry[@4] = nil;
    }
}

OWN_FRAME static void no_leak(void) {
    @autoreleasepool {
        Owner *owner = [Owner new], *child = [Owner new];
        child.watched = owner;
        owner.held = @[ child, [NSValue valueWithNonretainedObject:owner], [NSNull null] ];
        registry = [@{@"kept" : grown_array([NSSet setWithObjects:[Kept new], owner, nil])} mutableCopy];
    }
}

static void snapshot(void) {
    no_leak();
    @autoreleasepool {
        registry[@"data"] = [NSData dataWithBytes:"\xc0\xff\xee\xc0\xff\xee" length:6];
    }
    CHECK(arcrt_write_snapshot(test_path("collections.heapsnapshot")));
}

static void check_cycle(const char *scenario, const char *collection) {
    CHECK_CONTAINS(strict_reports_of("ARCRT_CHECK=all", scenario, 1), "cycle", "Owner", collection);
}

int main(int argc, char **argv) {
    PLAY_IF_NAMED(through_array)
    PLAY_IF_NAMED(through_value)
    PLAY_IF_NAMED(through_key)
    PLAY_IF_NAMED(through_set)
    PLAY_IF_NAMED(through_ordered_set)
    PLAY_IF_NAMED(through_error)
    PLAY_IF_NAMED(after_removal)
    PLAY_IF_NAMED(no_leak)
    PLAY_IF_NAMED(snapshot)

    check_cycle("through_array", "NSMutableArray");
    check_cycle("through_value", "NSDictionary");
    check_cycle("through_key", "NSDictionary");
    check_cycle("through_set", "NSSet");
    check_cycle("through_ordered_set", "NSOrderedSet");
    check_cycle("through_error", "NSError");
    CHECK_FINDS(after_removal, "cycle", "Owner");
    strict_reports_of("ARCRT_CHECK=all", "no_leak", 0);

    CHECK_EXITED(run_self("snapshot", "ARCRT_CHECK=all", "ARCRT_CHECK_SNAPSHOT_CONTENTS=YES", NULL), 0);
    const char *why[] = {build_path("bin/arcrt-heap"), "why", test_path("collections.heapsnapshot"), "Kept", NULL};
    Outcome path = run_program(why, NULL);
    CHECK_EXITED(path, 0);
    CHECK_IN_ORDER(path.out, "registry", "NSMutableDictionary", "NSMutableArray", "NSSet", "Kept");
    why[3] = "NSData";
    CHECK_CONTAINS(run_program(why, NULL).out, "c0ffeec0ffee");
}
