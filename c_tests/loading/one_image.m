// +load runs superclass first, then class, then categories, inside a pool and before +initialize.
// with: ../support/tracked.m
// variant: clang-19 abi-2.2 lld
// variant: clang-19 bfd
// variant: lld
#include "tracked.h"
#include "test.h"

static char journal[128];
static void note(const char *event) { strcat(strcat(journal, event), " "); }

@interface Parent : Tracked
@end
@interface Child : Parent
+ (int)answer;
@end
@interface Silent : Child
@end
@interface Temporary : Tracked
@end
@compatibility_alias Offspring Child;

@implementation Child (First)
+ (void)load { note("first"); }
@end

@implementation Silent
@end

@implementation Child
+ (void)load { note("child"); }
+ (int)answer { return 1; }
@end

@implementation Parent
+ (void)load {
    objc_autorelease([Temporary new]);
    note("parent");
}
+ (void)initialize { note("initialize"); }
@end

#pragma clang diagnostic ignored "-Wobjc-protocol-method-implementation"
@implementation Child (Second)
+ (void)load { note("second"); }
+ (int)answer { return 2; }
@end

@implementation Temporary
- (void)dealloc {
    note("drained");
    [super dealloc];
}
@end

// A constructor with a priority runs before the image is loaded.
@interface Early : Temporary {
@public
    long field;
}
@end
@implementation Early
@end

static Early *early;
__attribute__((constructor(200))) static void before_loading(void) {
    early = [Early new];
    early->field = 5;
    CHECK_STR_EQ(sel_getName(@selector(neverSent)), "neverSent");
    CHECK_STR_EQ(journal, "");
}

int main(void) {
    CHECK_STR_EQ(journal, "parent drained child first second ");
    CHECK_EQ([Child answer], 2);
    CHECK(objc_getClass("Offspring") == [Child class]);
    CHECK(early->field == 5 && object_getClass(early) == objc_getClass("Early"));
    CHECK_EQ(class_getInstanceSize([Early class]), 16);
}
