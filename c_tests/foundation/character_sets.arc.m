// Character sets, and the methods of strings that take one.
// uses: foundation
// variant: gnustep
#include "parts/show.h"

static NSString *members(NSCharacterSet *set) {
    static const UTF32Char samples[] = U"aZ5 \t\n\x7f-+$_éÉß٣\u00a0\u0301中“€𝐀😀";
    NSMutableString *found = [NSMutableString string];
    for (const UTF32Char *next = samples; *next; next++) {
        if ([set longCharacterIsMember:*next]) [found appendFormat:@"%x ", *next];
    }
    return [found stringByAppendingString:@"."];
}

static void standard(void) {
    SHOW(members(NSCharacterSet.letterCharacterSet));
    SHOW(members(NSCharacterSet.lowercaseLetterCharacterSet));
    SHOW(members(NSCharacterSet.uppercaseLetterCharacterSet));
    SHOW(members(NSCharacterSet.alphanumericCharacterSet));
    SHOW(members(NSCharacterSet.decimalDigitCharacterSet));
    SHOW(members(NSCharacterSet.punctuationCharacterSet));
    SHOW(members(NSCharacterSet.symbolCharacterSet));
    SHOW(members(NSCharacterSet.controlCharacterSet));
    SHOW(members(NSCharacterSet.nonBaseCharacterSet));
    SHOW(members(NSCharacterSet.whitespaceCharacterSet));
    SHOW(members(NSCharacterSet.newlineCharacterSet));
    SHOW(members(NSCharacterSet.whitespaceAndNewlineCharacterSet));
    SHOW(members(NSCharacterSet.letterCharacterSet.invertedSet));
    SHOW_NUMBER([NSCharacterSet.capitalizedLetterCharacterSet characterIsMember:0x1c5]);
    SHOW_NUMBER([NSCharacterSet.illegalCharacterSet characterIsMember:0x378]);
    SHOW_NUMBER([NSCharacterSet.alphanumericCharacterSet isSupersetOfSet:NSCharacterSet.decimalDigitCharacterSet]);
    SHOW_NUMBER([NSCharacterSet.decimalDigitCharacterSet isSupersetOfSet:NSCharacterSet.alphanumericCharacterSet]);
}

static void changing(void) {
    NSMutableCharacterSet *set = [[NSCharacterSet characterSetWithCharactersInString:@"a5é"] mutableCopy];
    NSCharacterSet *before = [set copy];
    AFTER(members(set), [set addCharactersInRange:NSMakeRange('!', 'Z' - '!' + 1)]);
    AFTER(members(set), [set addCharactersInRange:NSMakeRange(0x4e00, 0x1d401 - 0x4e00)]);
    AFTER(members(set), [set removeCharactersInRange:NSMakeRange('+', 3)]; [set removeCharactersInString:@"é5"]);
    AFTER(members(set), [set addCharactersInString:@"ß"]; [set formUnionWithCharacterSet:NSCharacterSet.whitespaceCharacterSet]);
    AFTER(members(set), [set formIntersectionWithCharacterSet:NSCharacterSet.letterCharacterSet]);
    AFTER(members(set), [set invert]);
    SHOW(members(before));
    SHOW(members(before.invertedSet));
    NSMutableCharacterSet *most = [[NSCharacterSet characterSetWithCharactersInString:@"aZ"].invertedSet mutableCopy];
    AFTER(members(most), [most removeCharactersInString:@"中"]; [most formIntersectionWithCharacterSet:before.invertedSet]);
    SHOW(@[ @([before isEqual:[NSCharacterSet characterSetWithCharactersInString:@"é5aa"]]), @([before isEqual:set]) ]);
    NSMutableCharacterSet *digits = [NSMutableCharacterSet decimalDigitCharacterSet];
    AFTER(members(digits), [digits addCharactersInString:@"a"]);
    SHOW(members(NSCharacterSet.decimalDigitCharacterSet));
}

static void strings(void) {
    NSCharacterSet *digits = NSCharacterSet.decimalDigitCharacterSet, *space = NSCharacterSet.whitespaceAndNewlineCharacterSet;
    SHOW_RANGE([@"né 12 ٣x" rangeOfCharacterFromSet:digits]);
    SHOW_RANGE([@"né 12 ٣x" rangeOfCharacterFromSet:digits options:NSBackwardsSearch]);
    SHOW_RANGE([@"né 12 ٣x" rangeOfCharacterFromSet:digits options:0 range:NSMakeRange(4, 3)]);
    SHOW_RANGE([@"none" rangeOfCharacterFromSet:digits]);
    SHOW_RANGE([@"none" rangeOfCharacterFromSet:digits options:0 range:NSMakeRange(2, 3)]);
    SHOW(@[ [@" \tone two\u00a0\n" stringByTrimmingCharactersInSet:space], [@" \n" stringByTrimmingCharactersInSet:space], [@"a" stringByTrimmingCharactersInSet:space] ]);
    SHOW([@" one  two\n" componentsSeparatedByCharactersInSet:space]);
    SHOW([@"" componentsSeparatedByCharactersInSet:space]);
    SHOW([[@"(555) 123-4" componentsSeparatedByCharactersInSet:digits.invertedSet] componentsJoinedByString:@""]);
    SHOW([@"a" stringByTrimmingCharactersInSet:nothing]);
}

int main(void) {
    @autoreleasepool {
        standard();
        changing();
        strings();
    }
}
