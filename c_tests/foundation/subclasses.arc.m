// A subclass may use the inherited storage, or bring its own as Foundation's must.
// uses: base
#include "parts/modes.h"

#define PLAIN_SUBCLASS(Name, Base) @interface Name : Base @property int extra; @end @implementation Name @end
PLAIN_SUBCLASS(Label, NSString)
PLAIN_SUBCLASS(Draft, NSMutableString)
PLAIN_SUBCLASS(Score, NSNumber)
PLAIN_SUBCLASS(Deadline, NSDate)

@interface Alphabet : NSString
@end
@implementation Alphabet
- (NSUInteger)length { return 26; }
- (unichar)characterAtIndex:(NSUInteger)index { return (unichar)('a' + index); }
@end

@interface Wrapper : NSMutableString
@property NSMutableString *inner;
@end
@implementation Wrapper
- (NSUInteger)length { return _inner.length; }
- (unichar)characterAtIndex:(NSUInteger)index { return [_inner characterAtIndex:index]; }
- (void)replaceCharactersInRange:(NSRange)range withString:(NSString *)string {
    [_inner replaceCharactersInRange:range withString:string];
}
@end

@interface Answer : NSNumber
@end
@implementation Answer
- (const char *)objCType { return @encode(short); }
- (void)getValue:(void *)destination { *(short *)destination = -42; }
@end

@interface Epoch : NSDate
@end
@implementation Epoch
- (NSTimeInterval)timeIntervalSinceReferenceDate { return -NSTimeIntervalSince1970; }
@end

#define CHECK_SAME_VALUE(object, Name, plain)                                       \
    do {                                                                            \
        id made = (object), value = (plain);                                        \
        CHECK([made class] == [Name class] && !IS_TAGGED(made));                    \
        CHECK([made isEqual:value] && [value isEqual:made] && [[made copy] isEqual:value]); \
        CHECK_EQ([made hash], [value hash]);                                        \
        CHECK_TEXT([made description], [[value description] UTF8String]);           \
    } while (0)

static void read_valueless(void) { (void)[[Score new] intValue]; }

static void run_checks(void) {
    CHECK_SAME_VALUE(([Label stringWithFormat:@"n%d", 1]), Label, @"n1");
    CHECK_SAME_VALUE([Label new], Label, @"");
    CHECK_SAME_VALUE([Alphabet new], Alphabet, @"abcdefghijklmnopqrstuvwxyz");
    Draft *draft = [Draft stringWithString:@"é"];
    draft.extra = -1;
    [draft appendString:draft];
    CHECK_SAME_VALUE(draft, Draft, @"éé");
    Wrapper *wrapper = [Wrapper new];
    wrapper.inner = [NSMutableString string];
    [wrapper appendFormat:@"%d", 12];
    [wrapper appendString:wrapper];
    CHECK_SAME_VALUE(wrapper, Wrapper, @"1212");

    CHECK_SAME_VALUE([Score numberWithInt:3], Score, @3);
    CHECK_SAME_VALUE([Answer new], Answer, @-42.0);
    CHECK_SAME_VALUE([[Deadline dateWithTimeIntervalSince1970:4] dateByAddingTimeInterval:1], Deadline,
                     [NSDate dateWithTimeIntervalSince1970:5]);
    CHECK_SAME_VALUE([Epoch new], Epoch, [NSDate dateWithTimeIntervalSince1970:0]);
    CHECK_FATAL(read_valueless, "Score", "has no value");
}
