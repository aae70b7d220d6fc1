// Arguments that are legal but awkward: proxies, keys that change when copied, a collection's own
// contents, nests without end, and elements that raise exceptions. Without ARC, which would hide some.
// uses: foundation
#include <arcrt/Base.h>

#include "parts/items.h"
#include "parts/raises.h"

#include <pthread.h>

/// Stands for its target. Its bytes would make a collection look plain and empty.
@interface Proxy : NSObject {
    unsigned char _bytes[64];
    id _target;
}
@end

@implementation Proxy
+ (id)to:(id)target flagAt:(const char *)className {
    Proxy *proxy = [[self new] autorelease];
    Ivar flag = class_getInstanceVariable((Class)objc_getClass(className), "_isPlain");
    ((unsigned char *)proxy)[ivar_getOffset(flag)] = 1;
    proxy->_target = target;
    return proxy;
}
- (BOOL)isKindOfClass:(Class)class {
    return [_target isKindOfClass:class];
}
- (id)forwardingTargetForSelector:(SEL)selector {
    (void)selector;
    return _target;
}
@end

static void a_proxy_is_only_sent_messages(void) {
    NSArray *a = @[ @1, @2 ];
    NSDictionary *d = @{@1 : @2};
    NSSet *s = [NSSet setWithArray:a];
    CHECK([a isEqual:[Proxy to:a flagAt:"NSArray"]]);
    CHECK([[NSDictionary dictionaryWithDictionary:[Proxy to:d flagAt:"NSDictionary"]] isEqual:d]);
    CHECK([[NSSet setWithSet:[Proxy to:s flagAt:"NSSet"]] isEqual:s]);
}

static void a_proxy_may_stand_for_a_string(void) {
    CHECK([@"text" isEqual:[Proxy to:@"text" flagAt:"NSArray"]]);
}

/// Its copies are not equal to it, since it inherits `hash` and `isEqual:`.
@interface Unique : NSObject <NSCopying>
@end

@implementation Unique
- (id)copyWithZone:(NSZone *)zone {
    return [[Unique allocWithZone:zone] init];
}
@end

static void a_dictionary_finds_the_keys_that_it_lists(void) {
    NSDictionary *d = @{[[Unique new] autorelease] : @1};
    CHECK_EQ([d[d.allKeys[0]] intValue], 1);
}

static void an_argument_may_lose_its_owner(void) {
    NSMutableDictionary *d = [NSMutableDictionary dictionary];
    @autoreleasepool {
        d[@"inner"] = @{@"inner" : @1, @"other" : [Item numbered:2]};
    }
    [d addEntriesFromDictionary:d[@"inner"]];
    CHECK([d isEqual:(@{@"inner" : @1, @"other" : [Item numbered:2]})]);
}

static void a_subclass_may_not_grow_in_a_loop(void) {
    NSMutableArray *a = [WrappedArray arrayWithObject:@1];
    CHECK_RAISES(for (id n in a) if (a.count < 9) [a addObject:n], "NSGenericException");
}

static int dead_collections;

#define COUNTED(Counted, Parent) \
    @interface Counted : Parent  \
    @end                         \
    @implementation Counted      \
    -(void)dealloc {             \
        dead_collections++;      \
        [super dealloc];         \
    }                            \
    @end
COUNTED(CountedArray, NSArray)
COUNTED(CountedDictionary, NSDictionary)
COUNTED(CountedSet, NSSet)

static void a_failed_initialiser_frees_its_receiver(void) {
    @autoreleasepool {
        id bare = [[NSObject new] autorelease];
        CHECK_RAISES([[CountedArray alloc] initWithArray:@[ bare ] copyItems:YES], "copyWithZone:");
        CHECK_RAISES([[CountedSet alloc] initWithSet:[NSSet setWithObject:bare] copyItems:YES], "copyWithZone:");
        CHECK_RAISES([[CountedDictionary alloc] initWithDictionary:@{@1 : bare} copyItems:YES], "copyWithZone:");
        CHECK_RAISES([CountedDictionary dictionaryWithObject:@1 forKey:bare], "copyWithZone:");
    }
    CHECK_EQ(dead_collections, 4);
}

static id nest_of(int depth, id (^wrap)(id)) {
    id nest = @1;
    while (depth-- > 0) nest = wrap(nest);
    return nest;
}

static void check_comparing(id (^wrap)(id)) {
    CHECK([nest_of(200, wrap) isEqual:nest_of(200, wrap)]);
    id first = nest_of(40000, wrap), second = nest_of(40000, wrap);
    CHECK_RAISES([first isEqual:second], "NSInvalidArgumentException", "nested too deeply");
}

static void *compare_nests(void *unused) {
    @autoreleasepool {
        check_comparing(^id(id inner) { return @[ inner ]; });
        check_comparing(^id(id inner) { return @{@1 : inner}; });
        check_comparing(^id(id inner) { return [NSSet setWithObject:inner]; });
        NSMutableArray *a = [NSMutableArray array], *b = [NSMutableArray array];
        [a addObjectsFromArray:@[ a ]];
        [b addObjectsFromArray:@[ b ]];
        CHECK_RAISES([a isEqual:b], "contain themselves");
        [a removeAllObjects];
        [b removeAllObjects];
    }
    return unused;
}

static void comparing_stops_short_of_the_stacks_end(void) {
    // The sanitizer keeps a stack of its own, and the deep comparisons would overflow that first.
    if (test_mode_is("tsan")) return;
    pthread_attr_t small;
    pthread_t thread;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 512 << 10);
    CHECK_EQ(pthread_create(&thread, &small, compare_nests, NULL), 0);
    pthread_join(thread, NULL);
}

static void a_chain_of_errors_is_described_in_proportion(void) {
    NSError *error = [NSError errorWithDomain:@"Root" code:0 userInfo:@{NSLocalizedDescriptionKey : @"no room"}];
    for (int code = 1; code <= 12; code++) {
        error = [NSError errorWithDomain:@"Link" code:code userInfo:@{NSUnderlyingErrorKey : error}];
    }
    CHECK(error.description.length < 1000);
    CHECK_CONTAINS(error.description.UTF8String, "Link Code=1, caused by Error Domain=Root Code=0 \"no room\"");
}

/// The block's type is inferred although <arcrt/Base.h> came before Foundation.h.
static void the_order_of_headers_does_not_matter(void) {
    NSComparator backwards = ^(id left, id right) {
        return [left intValue] < [right intValue] ? NSOrderedDescending : NSOrderedAscending;
    };
    CHECK(([[@[ @1, @2 ] sortedArrayUsingComparator:backwards] isEqual:@[ @2, @1 ]]));
}

int main(void) {
    @autoreleasepool {
        a_proxy_is_only_sent_messages();
        a_proxy_may_stand_for_a_string();
        a_dictionary_finds_the_keys_that_it_lists();
        an_argument_may_lose_its_owner();
        a_subclass_may_not_grow_in_a_loop();
        a_failed_initialiser_frees_its_receiver();
        comparing_stops_short_of_the_stacks_end();
        a_chain_of_errors_is_described_in_proportion();
        the_order_of_headers_does_not_matter();
    }
    CHECK_EQ(live_items, 0);
}
