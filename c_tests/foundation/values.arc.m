// Strings, values, errors, exceptions and the macros.
// uses: foundation
// variant: gnustep
// leaks: "block in editing" "block in errors" (ARC does not clean up after an exception)
#include "parts/show.h"

static void searching(void) {
    NSString *s = @"One, two, ONE, twö";
    SHOW(@[ @([@"a" compare:@"b"]), @([@"a" compare:@"B"]), @([@"ab" compare:@"a"]), @([s compare:[s mutableCopy]]) ]);
    SHOW(@[ @([@"a" caseInsensitiveCompare:@"B"]), @([@"É" caseInsensitiveCompare:@"é"]) ]);
    SHOW(@[ @([@"f9" compare:@"f10" options:NSNumericSearch]), @([@"f12" compare:@"f011" options:NSNumericSearch]) ]);
    SHOW_NUMBER([s compare:@"two" options:0 range:NSMakeRange(5, 3)]);
    SHOW(@[ @([s hasPrefix:@"One"]), @([s hasPrefix:@"ne"]), @([s hasPrefix:@""]), @([@"O" hasPrefix:s]) ]);
    SHOW(@[ @([s hasSuffix:@"twö"]), @([s hasSuffix:@"two"]), @([s containsString:@"ONE"]), @([s containsString:@"one"]) ]);
    SHOW_RANGE([s rangeOfString:@"tw"]);
    SHOW_RANGE([s rangeOfString:@"tw" options:NSBackwardsSearch]);
    SHOW_RANGE([s rangeOfString:@"one" options:NSCaseInsensitiveSearch range:NSMakeRange(1, 15)]);
    SHOW_RANGE([s rangeOfString:@"two" options:NSAnchoredSearch]);
    SHOW_RANGE([s rangeOfString:@"t" options:0 range:NSMakeRange(10, 9)]);
    SHOW_RANGE([s rangeOfString:nothing]);
    SHOW_NUMBER([s compare:nothing]);
    SHOW_NUMBER([s hasPrefix:nothing]);
    SHOW(@[ [s componentsSeparatedByString:@", "], [@",a,," componentsSeparatedByString:@","] ]);
    SHOW(@[ [@"" componentsSeparatedByString:@","], [@"ab" componentsSeparatedByString:@""] ]);
    SHOW([s stringByReplacingOccurrencesOfString:@", " withString:@"/"]);
    SHOW([s stringByReplacingOccurrencesOfString:@"one" withString:@"1" options:NSCaseInsensitiveSearch range:NSMakeRange(1, 17)]);
    SHOW([@"aaaaa" stringByReplacingOccurrencesOfString:@"aa" withString:@"b" options:NSBackwardsSearch range:NSMakeRange(0, 5)]);
}

static void editing(void) {
    NSString *s = @"héllo wORLD";
    SHOW([@[ [s substringToIndex:2], [s substringFromIndex:11], [s substringWithRange:NSMakeRange(6, 2)] ] componentsJoinedByString:@"|"]);
    SHOW([s substringFromIndex:12]);
    SHOW([s substringToIndex:12]);
    SHOW_NUMBER([[s mutableCopy] characterAtIndex:11]);
    SHOW([s.uppercaseString stringByAppendingFormat:@" %@ %@", s.lowercaseString, s.capitalizedString]);
    SHOW([s stringByReplacingCharactersInRange:NSMakeRange(1, 4) withString:@"i"]);
    SHOW(@[ [@"ab" stringByPaddingToLength:7 withString:@"xyz" startingAtIndex:1], [@"ab" stringByPaddingToLength:1 withString:@"x" startingAtIndex:0] ]);
    SHOW([NSString stringWithString:nothing]);
    unichar units[2];
    [s getCharacters:units range:NSMakeRange(1, 2)];
    printf("units %x %x\n", units[0], units[1]);

    NSMutableString *m = [NSMutableString stringWithString:@"banana"];
    AFTER(m, [m insertString:@"!" atIndex:6]; [m deleteCharactersInRange:NSMakeRange(0, 1)]);
    SHOW(@[ @([m replaceOccurrencesOfString:@"an" withString:@"ANNA" options:0 range:NSMakeRange(0, 6)]), m ]);
    AFTER(m, [m insertString:@"x" atIndex:99]);
    AFTER(m, [m deleteCharactersInRange:NSMakeRange(8, 9)]);
}

static void conversion(void) {
    SHOW(@[ @(@" 42abc".intValue), @(@"-7.9".integerValue), @(@"x1".intValue), @(@"12345678901".longLongValue) ]);
    SHOW(@[ @(@" -1.5e2x".doubleValue), @(@".25".floatValue), @(@"0x10".doubleValue), @(@"".doubleValue) ]);
    SHOW(@[ @(@"YES".boolValue), @(@" true".boolValue), @(@"+02".boolValue), @(@"no".boolValue), @(@"0".boolValue) ]);
    SHOW([NSString stringWithCString:"né" encoding:NSUTF8StringEncoding]);
    SHOW([[NSString alloc] initWithBytes:"abc" length:2 encoding:NSASCIIStringEncoding]);
    SHOW([[NSString alloc] initWithBytes:"\xff" length:1 encoding:NSUTF8StringEncoding]);
    SHOW(@[ @([@"né" lengthOfBytesUsingEncoding:NSUTF8StringEncoding]), @([@"ab" cStringUsingEncoding:NSASCIIStringEncoding]) ]);
    SHOW(@[ NSStringFromClass(NSClassFromString(@"NSArray")), NSStringFromSelector(NSSelectorFromString(@"a:b:")) ]);
    SHOW(NSStringFromProtocol(NSProtocolFromString(@"NSCopying")));
    SHOW(NSClassFromString(@"Unknown") ?: NSClassFromString(nothing));
}

typedef struct __attribute__((objc_boxable)) Cell {
    int row, column;
} Cell;

static void values(void) {
    Cell cell = {1, 2}, other = {2, 1}, unboxed;
    [@(cell) getValue:&unboxed];
    SHOW(@[ @(unboxed.row), @(unboxed.column), @(@(cell).objCType) ]);
    SHOW(@(cell));
    SHOW(@[ @([@(cell) isEqual:@(unboxed)]), @([@(cell) isEqual:@(other)]), @([@(cell) isEqual:@1]) ]);
    SHOW(@{@(cell) : @"found", @(other) : @"wrong"}[@(unboxed)]);
    SHOW_RANGE([NSValue valueWithRange:NSMakeRange(3, 4)].rangeValue);
    SHOW_NUMBER([NSValue valueWithPointer:&nothing].pointerValue == &nothing);
    SHOW([NSValue valueWithNonretainedObject:@"a literal string"].nonretainedObjectValue);
    SHOW_NUMBER([@1 isKindOfClass:[NSValue class]]);
    SHOW(@[ @([NSNull null] == [NSNull new]), @([[NSNull null] copy] == [NSNull null]) ]);
    SHOW_RANGE(NSUnionRange(NSMakeRange(1, 2), NSMakeRange(5, 1)));
    SHOW_RANGE(NSIntersectionRange(NSMakeRange(1, 5), NSMakeRange(4, 9)));
    SHOW(@[ @(NSLocationInRange(2, NSMakeRange(1, 2))), @(NSLocationInRange(3, NSMakeRange(1, 2))) ]);
}

static void errors(void) {
    NSError *bare = [NSError errorWithDomain:NSPOSIXErrorDomain code:2 userInfo:nil];
    NSDictionary *details = @{
        NSLocalizedDescriptionKey : @"No tea",
        NSLocalizedFailureReasonErrorKey : @"dry",
        NSLocalizedRecoverySuggestionErrorKey : @"pour",
        NSUnderlyingErrorKey : bare
    };
    NSError *full = [NSError errorWithDomain:@"Kitchen" code:-4 userInfo:details];
    SHOW(@[ bare, bare.localizedDescription ]);
    SHOW([NSError errorWithDomain:@"Kitchen" code:1 userInfo:@{NSLocalizedDescriptionKey : @"No tea"}]);
    SHOW(@[ full.domain, @(full.code), full.localizedDescription, full.localizedFailureReason, full.localizedRecoverySuggestion ]);
    SHOW(full.userInfo[NSUnderlyingErrorKey]);

    @try {
        [NSException raise:NSInternalInconsistencyException format:@"%d is %@", 3, @"odd"];
    } @catch (NSException *exception) {
        SHOW(@[ exception.name, exception.reason ]);
    }
    @try {
        @throw [NSException exceptionWithName:@"Custom" reason:nil userInfo:@{@"k" : @1}];
    } @catch (NSException *exception) {
        SHOW(@[ exception.name, exception.userInfo ]);
    }
    SHOW([(id)[NSObject new] firstObject]);
}

typedef NS_ENUM(uint8_t, Suit) { Clubs, Hearts };
typedef NS_OPTIONS(NSUInteger, Sides) { Left = 1 << 0, Right = 1 << 1 };

static void macros(void) {
    Suit suit = Hearts;
    Sides both = Left | Right;
    SHOW(@[ @(sizeof suit), @(suit), @(both) ]);
    int clamped = MIN(MAX(1, -3), ABS(-9));
    double magnitude = ABS(-2.5);
    SHOW(@[ @(clamped), @(magnitude) ]);
}

int main(void) {
    @autoreleasepool {
        searching();
        editing();
        conversion();
        values();
        errors();
        macros();
    }
}
