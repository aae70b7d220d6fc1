// What the real GNUstep Base does to a runtime. c_tests/gnustep has the same against a stand-in.
// peer: gnustep
// variant: clang-19 abi-2.2
#import <Foundation/Foundation.h>

#include "test.h"
#include <objc/objc-arc.h>
#include <objc/runtime.h>

static long live, changes;

@interface Item : NSObject <NSCopying>
@property(nonatomic) int level;
@end

@implementation Item
+ (id)allocWithZone:(NSZone *)zone {
    live++;
    return [super allocWithZone:zone];
}
- (id)copyWithZone:(NSZone *)zone {
    live++;
    return NSCopyObject(self, 0, zone);
}
- (void)observeValueForKeyPath:(NSString *)path
                      ofObject:(id)object
                        change:(NSDictionary *)change
                       context:(void *)context {
    (void)path, (void)object, (void)context;
    changes += [[change objectForKey:NSKeyValueChangeNewKey] intValue];
}
- (void)dealloc {
    live--;
    [super dealloc];
}
@end

@interface Relay : NSProxy {
  @public
    id target;
}
@end

@implementation Relay
- (NSMethodSignature *)methodSignatureForSelector:(SEL)selector {
    return [target methodSignatureForSelector:selector];
}
- (void)forwardInvocation:(NSInvocation *)invocation {
    [invocation invokeWithTarget:target];
}
@end

static void observing_keeps_the_count_and_the_class(void) {
    Item *item = [[Item new] autorelease], *observer = [[Item new] autorelease];
    for (int i = 0; i < 300; i++) [item retain];
    [item addObserver:observer forKeyPath:@"level" options:NSKeyValueObservingOptionNew context:NULL];
    item.level = 7;
    [item removeObserver:observer forKeyPath:@"level"];
    item.level = 100;
    CHECK_EQ(changes, 7);
    CHECK_PTR_EQ([item class], [Item class]);
    CHECK([item retainCount] > 300);
    for (int i = 0; i < 300; i++) [item release];
}

static void a_bitwise_copy_starts_with_one_owner(void) {
    Item *item = [[Item new] autorelease];
    NSNumberFormatter *formatter = [[NSNumberFormatter new] autorelease];
    item.level = 3;
    for (int i = 0; i < 4; i++) [[item retain] autorelease], [[formatter retain] autorelease];
    Item *copy = [[item copy] autorelease];
    CHECK_EQ(copy.level, 3);
    CHECK_EQ([copy retainCount], 1);
    // This call of NSCopyObject is Base's own.
    CHECK_EQ([[[formatter copy] autorelease] retainCount], 1);
}

static void weak_slots_survive_being_moved(void) {
    enum { COUNT = 200 };
    NSPointerArray *array = [NSPointerArray weakObjectsPointerArray];
    Item *items[COUNT];
    for (int i = 0; i < COUNT; i++) [array addPointer:items[i] = [Item new]];
    for (int i = 0; i < COUNT; i += 2) [items[i] release];
    for (int i = 0; i < COUNT; i++) CHECK_PTR_EQ([array pointerAtIndex:i], i % 2 ? items[i] : nil);
    for (int i = 1; i < COUNT; i += 2) [items[i] release];
}

static void a_weak_table_can_be_copied(void) {
    NSMapTable *table = [NSMapTable strongToWeakObjectsMapTable], *copy;
    @autoreleasepool {
        Item *item = [[Item new] autorelease];
        [table setObject:item forKey:@"item"];
        copy = [table copy];
        CHECK_PTR_EQ([copy objectForKey:@"item"], item);
    }
    CHECK_PTR_EQ([copy objectForKey:@"item"], nil);
    [copy release];
}

static void a_pool_can_be_emptied_and_used_again(void) {
    NSAutoreleasePool *pool = [NSAutoreleasePool new];
    for (int round = 0; round < 3; round++) {
        [[Item new] autorelease];
        CHECK_EQ(live, 1);
        [pool emptyPool];
        CHECK_EQ(live, 0);
    }
    [pool release];
}

static void only_a_change_stops_an_enumeration(void) {
    NSArray *fixed = @[ [[Item new] autorelease], [[Item new] autorelease], @"text" ];
    int visits = 0;
    for (id each in fixed) visits += each && [[fixed retain] autorelease];
    CHECK_EQ(visits, 3);

    NSMutableArray *changing = [[fixed mutableCopy] autorelease];
    NSString *raised = nil;
    @try {
        for (id each in changing) [changing addObject:each];
    } @catch (NSException *exception) {
        raised = [exception name];
    }
    CHECK([raised isEqual:NSGenericException]);
}

static NSPredicate *predicate_for_level(int level) {
    return [NSPredicate predicateWithBlock:^BOOL(id item, NSDictionary *bindings) {
        (void)bindings;
        return [(Item *)item level] == level;
    }];
}

static void a_retained_stack_block_outlives_its_frame(void) {
    NSPredicate *zero = predicate_for_level(0), *one = predicate_for_level(1);
    Item *item = [[Item new] autorelease];
    CHECK([zero evaluateWithObject:item]);
    CHECK(![one evaluateWithObject:item]);
}

static void a_proxy_forwards_and_clears_its_weak_variables(void) {
    Relay *relay = [Relay alloc];
    relay->target = [[Item new] autorelease];
    [(Item *)relay setLevel:5];
    CHECK_EQ([(Item *)relay->target level], 5);
    id weak;
    objc_initWeak(&weak, relay);
    [relay release];
    CHECK_PTR_EQ(objc_loadWeakRetained(&weak), nil);
    objc_destroyWeak(&weak);
}

// Base infers a message's types from its name, unless the runtime's own classes add a second set.
static void an_unknown_message_is_named(void) {
    NSString *reason = @"";
    @try {
        [[[NSObject new] autorelease] copy];
    } @catch (NSException *exception) {
        reason = [exception reason];
    }
    CHECK_CONTAINS([reason UTF8String], "does not recognize copyWithZone:");
}

// Formatting sets the class of stack memory, and small values are Base's own tagged pointers.
static void strings_and_small_objects_work(void) {
    NSString *text = [NSString stringWithFormat:@"%@ and %@ and %@", @1, @2.5, @"tiny"];
    CHECK_STR_EQ([text UTF8String], "1 and 2.5 and tiny");
    CHECK_STR_EQ(object_getClassName(@1000), "NSSmallInt");
}

int main(void) {
    void (*const habits[])(void) = {
        observing_keeps_the_count_and_the_class,
        a_bitwise_copy_starts_with_one_owner,
        weak_slots_survive_being_moved,
        a_weak_table_can_be_copied,
        a_pool_can_be_emptied_and_used_again,
        only_a_change_stops_an_enumeration,
        a_retained_stack_block_outlives_its_frame,
        a_proxy_forwards_and_clears_its_weak_variables,
        an_unknown_message_is_named,
        strings_and_small_objects_work,
    };
    for (size_t i = 0; i < sizeof habits / sizeof *habits; i++) {
        @autoreleasepool {
            habits[i]();
        }
        CHECK_MSG(live == 0, "habit %zu left %ld objects", i, live);
    }
}
