// Strong, weak and autoreleasing variables in each place that ARC puts them.
// uses: base
// variant: clang-19 abi-2.2
#include "specimen.h"

@interface Parent : Specimen
@property(nonatomic, strong) id child;
@property(nonatomic, weak) id friend;
@end
@implementation Parent
@end

@interface Heir : Parent
@property(nonatomic, strong) id own;
@end
@implementation Heir
- (void)dealloc { mark('D'); }
@end

static void teardown_order(void) {
    static char key;
    __weak id weak;
    @autoreleasepool {
        PRECISE Heir *heir = [Heir newNamed:'d'];
        heir.child = [Specimen newNamed:'c'];
        heir.own = [Specimen newNamed:'o'];
        heir.friend = heir;
        weak = heir;
        objc_setAssociatedObject(heir, &key, [Specimen newNamed:'a'], OBJC_ASSOCIATION_RETAIN);
    }
    CHECK_TRAIL("Ddoca");
    CHECK(!weak);
}

static void weak_ivar_outlives_and_is_outlived(void) {
    PRECISE Parent *survivor = [Parent new];
    @autoreleasepool {
        PRECISE Parent *brief = [Parent new];
        survivor.friend = brief;
        brief.friend = survivor;
        CHECK(survivor.friend == brief);
    }
    CHECK(!survivor.friend);
    CHECK_ALIVE(1);
}

typedef struct {
    id strong;
    __weak id weak;
} Fields;

__attribute__((noinline)) static Fields pass_along(Fields fields) { return fields; }

static void in_structs_and_arrays(void) {
    Fields outer = {0};
    {
        PRECISE id object = [Specimen newNamed:'w'];
        id row[2] = {[Specimen newNamed:'s'], object};
        outer = pass_along((Fields){row[0], row[1]});
        CHECK(outer.weak == object);
    }
    CHECK_TRAIL("w");
    CHECK(!outer.weak && [outer.strong isAlive]);
    outer.strong = nil;
    CHECK_TRAIL("s");
}

__attribute__((noinline)) static void fill(id __autoreleasing *out) {
    *out = [Specimen newNamed:'e'];
}

static void out_parameter(void) {
    @autoreleasepool {
        id result;
        fill(&result);
        result = nil;
        mark('.');
    }
    CHECK_TRAIL(".e");
}

static void bridged(void) {
    void *pointer = (__bridge_retained void *)[Specimen newNamed:'b'];
    CHECK([(__bridge Specimen *)pointer isAlive]);
    (void)(__bridge_transfer id)pointer;
    CHECK_TRAIL("b");
}

int main(void) {
    teardown_order();
    weak_ivar_outlives_and_is_outlived();
    in_structs_and_arrays();
    out_parameter();
    bridged();
    CHECK_ALIVE(0);
}
