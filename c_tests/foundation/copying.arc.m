// uses: base
// variant: clang-19 abi-2.2
#include "parts/modes.h"

static int tokens;

@interface Token : NSObject <NSCopying, NSMutableCopying>
@property int generation;
@end
@implementation Token
- (instancetype)init {
    tokens++;
    return [super init];
}
- (void)dealloc {
    tokens--;
}
- (id)copyWithZone:(NSZone *)zone {
    Token *copy = [[Token allocWithZone:zone] init];
    copy.generation = _generation + 1;
    return copy;
}
- (id)mutableCopyWithZone:(NSZone *)zone {
    return [[self copyWithZone:zone] copyWithZone:zone];
}
@end

@interface Holder : NSObject
@property(copy) NSString *name;
@property(nonatomic, copy) Token *token;
@property(copy) int (^block)(void);
@end
@implementation Holder
@end

static void values(void) {
    id immutable[] = {
        @"tiny",
        @"a constant string",
        [@"ta" stringByAppendingString:@"g"],
        [@"on the " stringByAppendingString:@"heap"],
        @1,
        @0.1,
        [NSDate date],
        [NSDate dateWithTimeIntervalSince1970:1e300]
    };
    for (size_t i = 0; i < sizeof immutable / sizeof *immutable; i++) {
        CHECK([immutable[i] copy] == immutable[i]);
        if (![immutable[i] isKindOfClass:[NSString class]]) continue;
        NSMutableString *first = [immutable[i] mutableCopy], *second = [first mutableCopy];
        NSString *frozen = [first copy];
        [first appendString:@"!"];
        CHECK([second isEqual:immutable[i]] && [frozen isEqual:immutable[i]] &&
              ![first isEqual:frozen]);
        CHECK(![frozen isKindOfClass:[NSMutableString class]]);
    }
}

static void properties(void) {
    Holder *holder = [Holder new];
    NSMutableString *name = [@"a mutable name" mutableCopy];
    holder.name = name;
    [name setString:@"changed"];
    CHECK_TEXT(holder.name, "a mutable name");

    Token *token = [Token new];
    holder.token = token;
    CHECK(holder.token.generation == 1 && [[token mutableCopy] generation] == 2);

    __block int calls = 0;
    holder.block = ^{
        return ++calls + token.generation;
    };
    id block = holder.block;
    CHECK([block copy] == block && [block isKindOfClass:[NSObject class]]);
    CHECK([block conformsToProtocol:@protocol(NSCopying)] && [[block description] length] > 0);
    CHECK(holder.block() == 1 && holder.block() == 2 && calls == 2);
}

static void run_checks(void) {
    values();
    @autoreleasepool {
        properties();
    }
    CHECK_EQ(tokens, 0);
}
