// Text and data, where the library follows Unicode or Apple's documentation and GNUstep Base does not.
// uses: foundation
#include "parts/raises.h"

#define CHECK_TEXT(string, expected) CHECK_STR_EQ([(string) UTF8String], expected)
#define CHECK_RANGE(range, expected) CHECK_TEXT(NSStringFromRange(range), expected)

static NSString *pieces(NSString *text, NSStringEnumerationOptions options) {
    NSMutableString *all = [NSMutableString string];
    [text enumerateSubstringsInRange:NSMakeRange(0, text.length) options:options
                          usingBlock:^(NSString *piece, __unused NSRange range, NSRange enclosing, __unused BOOL *stop) {
        [all appendFormat:@"[%@|%@]", piece, [text substringWithRange:enclosing]];
    }];
    return all;
}

static void full_case_mapping(void) {
    CHECK_TEXT(@"straße ﬁn ŉ 𐐨".uppercaseString, "STRASSE FIN ʼN 𐐀");
    CHECK_TEXT(@"ΟΔΟΣ ΣΑΣ. Σ ΑΣ'Α İ".lowercaseString, "οδος σας. σ ασ'α i̇");
    CHECK_TEXT(@"ǆungla ßX ΩΣ İX 𐐨𐐀".capitalizedString, "ǅungla Ssx Ως İx 𐐀𐐨");
    CHECK_TEXT([@"Zoë ne\u0301 한" stringByApplyingTransform:NSStringTransformStripCombiningMarks reverse:NO], "Zoe ne 한");
    CHECK(![@"a" stringByApplyingTransform:@"Latin-Greek" reverse:NO]);
    CHECK_EQ([@"STRASSE" caseInsensitiveCompare:@"straße"], NSOrderedSame);
    CHECK_EQ([@"ı" caseInsensitiveCompare:@"i"], NSOrderedDescending);
    CHECK_RANGE([@"die Straße" rangeOfString:@"SS" options:NSCaseInsensitiveSearch], "{8, 1}");
    CHECK_TEXT([@"cafe\u0301 café" stringByReplacingOccurrencesOfString:@"é" withString:@"E"], "cafE cafE");
    CHECK_TEXT([@"cafe\u0301s" commonPrefixWithString:@"CAFÉ!" options:NSCaseInsensitiveSearch], "cafe\u0301");
    CHECK_EQ([@"é9" compare:@"e\u030110" options:NSNumericSearch], NSOrderedAscending);
    CHECK_EQ([@"é" compare:@"f"], NSOrderedAscending);
}

static void segments(void) {
    CHECK_TEXT(pieces(@"👩‍👧🇫🇷🇩🇪", NSStringEnumerationByComposedCharacterSequences), "[👩‍👧|👩‍👧][🇫🇷|🇫🇷][🇩🇪|🇩🇪]");
    CHECK_RANGE([@"a👍🏽b" rangeOfComposedCharacterSequenceAtIndex:4], "{1, 4}");
    CHECK_RANGE([@"🇫🇷🇩🇪🇫🇷🇩🇪🇫🇷" rangeOfComposedCharacterSequenceAtIndex:15], "{12, 4}");
    CHECK_RANGE([@"e\u0301xe\u0301y" rangeOfComposedCharacterSequencesForRange:NSMakeRange(1, 3)], "{0, 5}");
    CHECK_TEXT(pieces(@"e\u0301x", NSStringEnumerationByComposedCharacterSequences | NSStringEnumerationReverse), "[x|x][e\u0301|e\u0301]");
    CHECK_TEXT(pieces(@" a, b!", NSStringEnumerationByWords), "[a| a, ][b|b!]");
    CHECK_TEXT(pieces(@"Go on. Why?", NSStringEnumerationBySentences), "[Go on. |Go on. ][Why?|Why?]");
    CHECK_TEXT(pieces(@"a\u2028b\r\nc\n", NSStringEnumerationByParagraphs), "[a\u2028b|a\u2028b\r\n][c|c\n]");
    CHECK_TEXT(pieces(@"a", NSStringEnumerationSubstringNotRequired), "[(null)|a]");
    NSMutableString *text = [NSMutableString stringWithString:@"a bb c"];
    [text enumerateSubstringsInRange:NSMakeRange(0, 6) options:NSStringEnumerationByWords
                          usingBlock:^(NSString *word, NSRange range, __unused NSRange enclosing, __unused BOOL *stop) {
        [text replaceCharactersInRange:range withString:[word stringByAppendingString:word]];
    }];
    CHECK_TEXT(text, "aa bbbb cc");
}

@interface Vowels : NSCharacterSet
@end
@implementation Vowels
- (BOOL)characterIsMember:(unichar)character {
    return character == 'a' || character == 'e';
}
@end

static void character_sets(void) {
    NSCharacterSet *face = [NSCharacterSet characterSetWithCharactersInString:@"😀"];
    CHECK_RANGE([@"😁😀😁" rangeOfCharacterFromSet:face], "{2, 2}");
    CHECK_RANGE([@"😁😀😁" rangeOfCharacterFromSet:face options:NSBackwardsSearch], "{2, 2}");
    CHECK_EQ([@"a😀" rangeOfCharacterFromSet:face options:NSAnchoredSearch].length, 0);
    CHECK_TEXT([@"😀😁😀" stringByTrimmingCharactersInSet:face], "😁");
    CHECK([NSCharacterSet.newlineCharacterSet characterIsMember:0x2028]);
    CHECK(![NSCharacterSet.letterCharacterSet characterIsMember:u'½']);
    CHECK_RAISES([NSCharacterSet characterSetWithRange:NSMakeRange(0x10ffff, 2)], "NSRangeException");
    Vowels *vowels = [[Vowels new] autorelease];
    CHECK_TEXT([@"apple" stringByTrimmingCharactersInSet:vowels], "ppl");
    CHECK([vowels isEqual:[NSCharacterSet characterSetWithCharactersInString:@"ea"]]);
}

static void long_strings(void) {
    for (NSString *unit in @[ @"abcd", @"abçd" ]) {
        NSString *part;
        @autoreleasepool {
            NSString *whole = [@"" stringByPaddingToLength:8000 withString:unit startingAtIndex:0];
            CHECK_EQ(strlen(whole.UTF8String), 2000 * strlen(unit.UTF8String));
            part = [[[whole substringFromIndex:1] substringToIndex:4000] retain];
        }
        CHECK_EQ(strlen(part.UTF8String), 1000 * strlen(unit.UTF8String));
        CHECK([part hasSuffix:@"da"] && [part characterAtIndex:0] == 'b' && part.hash == @(part.UTF8String).hash);
        [part release];
    }
}

static void data(void) {
    NSMutableData *twice = [NSMutableData dataWithBytes:"ab" length:2];
    for (int i = 0; i < 8; i++) [twice appendData:twice];
    [twice replaceBytesInRange:NSMakeRange(0, 510) withBytes:(char *)twice.bytes + 1 length:3];
    CHECK_TEXT(twice.description, "<62616261 62>");
    CHECK_RAISES(twice.length = NSUIntegerMax, "no memory");
    CHECK_RAISES([twice increaseLengthBy:NSUIntegerMax], "no memory");
    CHECK(twice.length == 5 && ![NSMutableData dataWithLength:NSUIntegerMax]);
    char borrowed[] = "x";
    NSData *copy = [[[NSData dataWithBytesNoCopy:borrowed length:1 freeWhenDone:NO] copy] autorelease];
    borrowed[0] = 'y';
    CHECK_TEXT(copy.description, "<78>");
    for (NSString *bad in @[ @"Zg", @"Z===", @"Zg==Zg==", @"Zgé=" ]) {
        CHECK(![[NSData alloc] initWithBase64EncodedString:bad options:0]);
    }
    CHECK_TEXT([@"né😀" dataUsingEncoding:NSASCIIStringEncoding allowLossyConversion:YES].description, "<6e3f3f>");
    CHECK_TEXT([@"a" dataUsingEncoding:NSUTF32StringEncoding].description, "<fffe0000 61000000>");
    CHECK(![[NSString alloc] initWithBytes:"\0\x11\0\0" length:4 encoding:NSUTF32StringEncoding]);
    CHECK(![[NSString alloc] initWithBytes:"abc" length:3 encoding:NSUTF16StringEncoding]);
    CHECK(![[NSString alloc] initWithBytes:"\xe9" length:1 encoding:NSASCIIStringEncoding]);
}

int main(void) {
    @autoreleasepool {
        full_case_mapping();
        segments();
        character_sets();
        long_strings();
        data();
    }
}
