// uses: base
// variant: clang-19 abi-2.2
#include "parts/modes.h"

static NSString *from(const char *bytes) { return [NSString stringWithUTF8String:bytes]; }

static NSString *from_units(const unichar *units, NSUInteger length) {
    return [NSString stringWithCharacters:units length:length];
}

static void check_forms_agree(NSString *literal, const char *bytes, NSUInteger length) {
    NSMutableString *once_wide = [NSMutableString stringWithString:@"中"];
    [once_wide setString:literal];
    NSString *forms[] = {literal,
                         from(bytes),
                         [NSString stringWithFormat:@"%s", bytes],
                         once_wide,
                         [[literal mutableCopy] autorelease],
                         [[once_wide copy] autorelease]};
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        CHECK_TEXT(forms[i], bytes);
        CHECK_TEXT([forms[i] description], bytes);
        CHECK_EQ([forms[i] length], length);
        CHECK_EQ([forms[i] hash], [literal hash]);
        CHECK([forms[i] isKindOfClass:[NSString class]]);
        for (size_t j = 0; j < sizeof forms / sizeof *forms; j++) {
            CHECK([forms[i] isEqual:forms[j]]);
        }
        for (NSUInteger j = 0; j < length; j++) {
            CHECK_EQ([forms[i] characterAtIndex:j], [literal characterAtIndex:j]);
        }
        CHECK(![forms[i] isEqual:[literal stringByAppendingString:@"\0"]]);
        CHECK(![forms[i] isEqual:nil] && ![forms[i] isEqual:@1]);
    }
}

static void forms(void) {
    check_forms_agree(@"", "", 0);
    check_forms_agree(@"fun", "fun", 3);
    check_forms_agree(@"\x7f~345678", "\x7f~345678", 8);
    check_forms_agree(@"123456789", "123456789", 9);
    check_forms_agree(@"中文", "中文", 2);
    check_forms_agree(@"é and 😀", "é and 😀", 8);
    CHECK(![@"123456789" isEqual:@"12345678é"] && ![@"abc" isEqual:from("abd")]);
    CHECK([@"ab" hash] != [@"ba" hash]);
    CHECK_EQ([@"😀" characterAtIndex:1], 0xde00);

    CHECK_FITS([NSString string]);
    CHECK_FITS(from("12345678"));
    CHECK_FITS(from_units(u"fun", 3));
    CHECK(!IS_TAGGED(from("123456789")) && !IS_TAGGED(from("中")));
    CHECK_TEXT([[@"a" class] stringWithUTF8String:"made"], "made");
    CHECK_TEXT([[@"a long literal" class] stringWithUTF8String:"made"], "made");
}

static void embedded_nuls(void) {
    CHECK([@"a\0b" length] == 3 && [@"a\0b" isEqual:from_units(u"a\0b", 3)]);
    CHECK(![@"a\0b" isEqual:@"a\0c"]);
    CHECK(memcmp([@"a longer\0 literal" UTF8String], "a longer\0 literal", 18) == 0);
    CHECK(memcmp([from_units(u"é\0b", 3) UTF8String], "é\0b", 5) == 0);
}

static void utf8(void) {
    const char *invalid[] = {"\x80",
                             "a\xbf",
                             "\xc0\x80",
                             "\xc1\xbf",
                             "\xc3",
                             "\xc3z",
                             "\xe0\x9f\xbf",
                             "\xe4\xb8",
                             "\xed\xa0\x80",
                             "\xed\xbf\xbf",
                             "\xf0\x8f\xbf\xbf",
                             "\xf0\x9f\x98",
                             "\xf4\x90\x80\x80",
                             "\xf8\x88\x80\x80\x80",
                             "\xff"};
    for (size_t i = 0; i < sizeof invalid / sizeof *invalid; i++) {
        CHECK_MSG(!from(invalid[i]), "case %zu was accepted", i);
        CHECK(![NSMutableString stringWithUTF8String:invalid[i]]);
    }
    const char *edges = "\x7f\xc2\x80\xdf\xbf\xe0\xa0\x80\xed\x9f\xbf\xee\x80\x80\xef\xbf\xbf"
                        "\xf0\x90\x80\x80\xf4\x8f\xbf\xbf";
    unichar units[] = {0x7f,   0x80,   0x7ff,  0x800,  0xd7ff, 0xe000,
                       0xffff, 0xd800, 0xdc00, 0xdbff, 0xdfff};
    CHECK([from(edges) isEqual:from_units(units, 11)]);
    CHECK_TEXT(from_units(units, 11), edges);

    NSString *high = from_units(units + 7, 1), *low = from_units(units + 8, 1);
    CHECK(![high UTF8String] && ![low UTF8String] &&
          ![[low stringByAppendingString:high] UTF8String]);
    CHECK_TEXT([high stringByAppendingString:low], "\xf0\x90\x80\x80");
}

static void lifetime_of_utf8(void) {
    const char *tiny, *wide;
    @autoreleasepool {
        tiny = [@"tiny" UTF8String], wide = [@"宽" UTF8String];
        const char *tagged = [from("tagged") UTF8String];
        NSMutableString *changing = [NSMutableString stringWithString:@"before"];
        const char *snapshot = [changing UTF8String];
        for (int i = 0; i < 1000; i++) [changing appendFormat:@"%s", [from("other") UTF8String]];
        CHECK_STR_EQ(tagged, "tagged");
        CHECK_STR_EQ(snapshot, "before");
    }
    CHECK([@"tiny" UTF8String] == tiny && [@"宽" UTF8String] == wide);
    CHECK_STR_EQ(tiny, "tiny");
}

static void mutation(void) {
    NSMutableString *string = [NSMutableString stringWithCapacity:NSUIntegerMax];
    [string appendString:string];
    [string appendString:@"ab"];
    for (int i = 0; i < 12; i++) [string appendString:string];
    [string appendString:@"中"];
    [string appendFormat:@"%@", string];
    CHECK_EQ([string length], 2 * (8192 + 1));
    for (NSUInteger i = 0; i < 8192; i++) CHECK_EQ([string characterAtIndex:8193 + i], "ab"[i % 2]);

    [string setString:@"hello"];
    [string replaceCharactersInRange:NSMakeRange(1, 3) withString:string];
    [string setString:string];
    CHECK_TEXT(string, "hhelloo");
    NSMutableString *narrow = [NSMutableString stringWithString:@"0123456789"];
    [narrow replaceCharactersInRange:NSMakeRange(1, 8) withString:@"é"];
    CHECK_TEXT(narrow, "0é9");
    [narrow setString:@""];
    CHECK([narrow isEqual:@""]);
}

static void append_nil(void) { [[NSMutableString string] appendString:nil]; }
static void from_null(void) { from(NULL); }
static void index_past_end(void) { [@"abc" characterAtIndex:3]; }
static void range_that_wraps(void) {
    [[@"abc" mutableCopy] replaceCharactersInRange:NSMakeRange(1, NSUIntegerMax) withString:@""];
}
static void change_immutable(void) {
    [(NSMutableString *)from("a long enough string") appendString:@"x"];
}

static void run_checks(void) {
    forms();
    embedded_nuls();
    utf8();
    lifetime_of_utf8();
    mutation();
    CHECK_FATAL(append_nil, "-[NSMutableString appendString:]", "is nil");
    CHECK_FATAL(from_null, "initWithUTF8String:", "is nil");
    CHECK_FATAL(index_past_end, "index 3 is beyond the length 3");
    CHECK_FATAL(range_that_wraps, "beyond the length 3");
    CHECK_FATAL(change_immutable, "appendString:");
}
