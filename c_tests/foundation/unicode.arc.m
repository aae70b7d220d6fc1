// Composed characters, canonical equivalence and case, where GNUstep Base agrees with Unicode.
// uses: foundation
// variant: gnustep
#include "parts/show.h"

static NSString *pieces(NSString *text, NSStringEnumerationOptions options) {
    NSMutableString *all = [NSMutableString string];
    [text enumerateSubstringsInRange:NSMakeRange(0, text.length) options:options
                          usingBlock:^(NSString *piece, NSRange range, NSRange enclosing, BOOL *stop) {
        [all appendFormat:@"[%lu:%@]", range.location, piece];
    }];
    return all;
}

int main(void) {
    @autoreleasepool {
        NSString *composed = @"caf\u00e9s", *decomposed = @"cafe\u0301s";
        SHOW(@[ @([composed compare:decomposed]), @([composed isEqual:decomposed]), @([composed compare:decomposed options:NSLiteralSearch]) ]);
        SHOW_NUMBER([@"CAF\u00c9S" caseInsensitiveCompare:decomposed]);
        SHOW_NUMBER([@"a\u0323\u0307" compare:@"a\u0307\u0323"]);
        SHOW_RANGE([composed rangeOfString:@"e\u0301s"]);
        SHOW_RANGE([decomposed rangeOfString:@"\u00e9" options:NSLiteralSearch]);
        SHOW(@[ composed.decomposedStringWithCanonicalMapping, decomposed.precomposedStringWithCanonicalMapping ]);
        SHOW(@[ @"\ufb01\u00e9".decomposedStringWithCompatibilityMapping, @"\ufb01e\u0301".precomposedStringWithCompatibilityMapping ]);
        SHOW(@[ @"\ud55c".decomposedStringWithCanonicalMapping, @"\u1112\u1161\u11ab".precomposedStringWithCanonicalMapping ]);
        SHOW_RANGE([decomposed rangeOfComposedCharacterSequenceAtIndex:4]);
        SHOW_RANGE([decomposed rangeOfComposedCharacterSequenceAtIndex:3]);
        SHOW_RANGE([decomposed rangeOfComposedCharacterSequenceAtIndex:5]);
        SHOW_RANGE([decomposed rangeOfComposedCharacterSequenceAtIndex:6]);
        SHOW(pieces(@"one\ntwo\r\n\nthree", NSStringEnumerationByLines));
        SHOW(pieces(@"Don't stop, Zoë", NSStringEnumerationByWords));
        SHOW([@"Привет, wörld" uppercaseString]);
        SHOW([@"ПРИВЕТ, WÖRLD" lowercaseString]);
        SHOW([@"éCOLE élémentaire\tдом" capitalizedString]);
        unichar units[6];
        [decomposed getCharacters:units];
        printf("%x %x %x\n", units[0], units[4], units[5]);
    }
}
