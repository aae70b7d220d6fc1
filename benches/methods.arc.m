// Each family of Foundation's methods, at 16 and at 100,000 elements, and for text in ASCII and not.
// `make bench-methods` builds this against libarcrt-foundation and against GNUstep Base. Each figure
// is processor time for one call or one loop, with its pool, in the quickest batch.
// An argument keeps the rows whose names contain it.
#include "support/measure.h"

#import <Foundation/Foundation.h>
#include <time.h>

static const char *wanted = "";
static char variant[32];
static volatile NSUInteger sink;

static double processor_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1e9 + now.tv_nsec;
}

static double time_batch(void (^work)(void), long calls) {
    double start = processor_nanoseconds();
    @autoreleasepool {
        for (long i = 0; i < calls; i++) work();
    }
    return processor_nanoseconds() - start;
}

static void measure(const char *action, void (^work)(void)) {
    const double batch_time = 2e5, total_time = 8e6;
    char name[128];
    snprintf(name, sizeof name, "%s (%s)", action, variant);
    if (!strstr(name, wanted)) return;
    long calls = 1;
    double best = time_batch(work, calls), spent = best;
    if (best < 10 * total_time) best = time_batch(work, calls);
    while (best < batch_time) best = time_batch(work, calls *= 2);
    for (int batches = 0; spent < total_time || (batches < 3 && best < 10 * total_time); batches++) {
        double time = time_batch(work, calls);
        best = MIN(best, time);
        spent += time;
    }
    print_cost(name, "ns", best / calls, 0);
}

#define TIME(action, ...) measure(action, ^{ __VA_ARGS__; })
#define TIME_OBJECT(action, ...) TIME(action, sink = (__VA_ARGS__) != nil)
#define TIME_NUMBER(action, ...) TIME(action, sink = (NSUInteger)(__VA_ARGS__))
#define EACH(count) for (NSUInteger i = 0; i < (count); i++)

static void making(NSString *text, NSString *word) {
    NSUInteger length = text.length;
    NSMutableString *changeable = [text mutableCopy];
    NSData *utf8 = [text dataUsingEncoding:NSUTF8StringEncoding];
    void *room = malloc(4 * length);
    char *bytes = strdup(text.UTF8String);
    [text getCharacters:room range:NSMakeRange(0, length)];
    TIME_OBJECT("from UTF-16", [NSString stringWithCharacters:room length:length]);
    TIME_OBJECT("from UTF-8", [NSString stringWithUTF8String:bytes]);
    TIME_OBJECT("from data", [[NSString alloc] initWithData:utf8 encoding:NSUTF8StringEncoding]);
    TIME_NUMBER("UTF8String", changeable.UTF8String);
    TIME_OBJECT("to UTF-8 data", [text dataUsingEncoding:NSUTF8StringEncoding]);
    TIME_OBJECT("to UTF-16 data", [text dataUsingEncoding:NSUTF16LittleEndianStringEncoding]);
    TIME_NUMBER("length in UTF-8", [text lengthOfBytesUsingEncoding:NSUTF8StringEncoding]);
    TIME_NUMBER("getCString", [text getCString:room maxLength:4 * length encoding:NSUTF8StringEncoding]);
    TIME("getCharacters", [text getCharacters:room range:NSMakeRange(0, length)]);
    TIME("characterAtIndex", EACH(length) sink = [text characterAtIndex:i]);
    TIME_OBJECT("copy", [changeable copy]);
    TIME_OBJECT("mutableCopy", [text mutableCopy]);
    TIME_OBJECT("substring", [text substringFromIndex:1]);
    TIME_OBJECT("stringByAppendingString", [text stringByAppendingString:word]);
    TIME_OBJECT("padding", [word stringByPaddingToLength:length withString:word startingAtIndex:0]);
    TIME_OBJECT("stringWithFormat", [NSString stringWithFormat:@"%@: %d", text, 42]);
    TIME("appendString", NSMutableString *m = [NSMutableString new]; EACH(length / 4) [m appendString:word]);
    TIME("appendFormat", NSMutableString *m = [NSMutableString new]; EACH(length / 8) [m appendFormat:@"%@ %lu,", word, i]);
    TIME("appendFormat of reals", NSMutableString *m = [word mutableCopy]; EACH(length / 8) [m appendFormat:@"%.2f,", i / 3.0]);
    TIME("insert and delete", [changeable insertString:word atIndex:length / 2];
         [changeable deleteCharactersInRange:NSMakeRange(length / 2, word.length)]);
    free(bytes);
    free(room);
}

static void comparing(NSString *text, NSString *word) {
    NSUInteger length = text.length;
    NSMutableString *changeable = [text mutableCopy];
    NSString *same = [changeable copy], *upper = text.uppercaseString, *absent = [word stringByAppendingString:@"#"];
    NSString *later = [[text substringToIndex:length - 1] stringByAppendingString:@"~"], *half = [text substringToIndex:length / 2];
    TIME_NUMBER("hash, unchanged", changeable.hash);
    TIME("hash, changed", [changeable replaceCharactersInRange:NSMakeRange(length - 1, 1) withString:@"x"]; sink = changeable.hash);
    TIME_NUMBER("isEqual", [text isEqual:same]);
    TIME_NUMBER("compare", [text compare:later]);
    TIME_NUMBER("caseInsensitiveCompare", [text caseInsensitiveCompare:upper]);
    TIME_NUMBER("numeric compare", [text compare:later options:NSNumericSearch]);
    TIME_NUMBER("hasPrefix", [text hasPrefix:half]);
    TIME_OBJECT("commonPrefix", [text commonPrefixWithString:later options:0]);
    TIME_NUMBER("search", [text rangeOfString:absent].length);
    TIME_NUMBER("search, literal", [text rangeOfString:absent options:NSLiteralSearch].length);
    TIME_NUMBER("search, backwards", [text rangeOfString:absent options:NSBackwardsSearch].length);
    TIME_NUMBER("search, caseless", [text rangeOfString:absent options:NSCaseInsensitiveSearch].length);
    TIME_OBJECT("replace", [text stringByReplacingOccurrencesOfString:word withString:@"-"]);
    TIME_OBJECT("split", [text componentsSeparatedByString:@" "]);
    NSArray *words = [text componentsSeparatedByString:@" "];
    TIME_OBJECT("join", [words componentsJoinedByString:@" "]);
    NSString *number = [@"-1234.5678 " stringByAppendingString:[text substringFromIndex:11]];
    TIME_NUMBER("integerValue", number.integerValue);
    TIME_NUMBER("doubleValue", -number.doubleValue);
}

static void characters(NSString *text) {
    NSUInteger length = text.length;
    NSString *upper = text.uppercaseString, *decomposed = text.decomposedStringWithCanonicalMapping;
    NSString *padded = [NSString stringWithFormat:@" %@ ", text];
    NSCharacterSet *space = NSCharacterSet.whitespaceCharacterSet, *digits = NSCharacterSet.decimalDigitCharacterSet;
    TIME_OBJECT("uppercaseString", text.uppercaseString);
    TIME_OBJECT("lowercaseString", upper.lowercaseString);
    TIME_OBJECT("capitalizedString", text.capitalizedString);
    TIME_OBJECT("decompose", text.decomposedStringWithCanonicalMapping);
    TIME_OBJECT("precompose", decomposed.precomposedStringWithCanonicalMapping);
    TIME("composed characters", EACH(length) sink = [text rangeOfComposedCharacterSequenceAtIndex:i].length);
    void (^count)(NSString *, NSRange, NSRange, BOOL *) = ^(NSString *piece, NSRange range, NSRange enclosing, BOOL *stop) {
        sink = piece.length + range.length + enclosing.length + *stop;
    };
    TIME("words", [text enumerateSubstringsInRange:NSMakeRange(0, length) options:NSStringEnumerationByWords usingBlock:count]);
    TIME("lines", [text enumerateSubstringsInRange:NSMakeRange(0, length) options:NSStringEnumerationByLines usingBlock:count]);
    TIME_OBJECT("character set: make", [NSCharacterSet characterSetWithCharactersInString:text]);
    NSCharacterSet *used = [NSCharacterSet characterSetWithCharactersInString:text];
    TIME_OBJECT("character set: invert", used.invertedSet);
    TIME("character set: union", [[used mutableCopy] formUnionWithCharacterSet:digits]);
    TIME("character set: member", EACH(length) sink = [used characterIsMember:[text characterAtIndex:i]]);
    TIME_NUMBER("character set: search", [text rangeOfCharacterFromSet:digits].length);
    TIME_OBJECT("character set: trim", [padded stringByTrimmingCharactersInSet:space]);
    TIME_OBJECT("character set: split", [text componentsSeparatedByCharactersInSet:space]);
}

static void data(NSUInteger size) {
    NSMutableData *changeable = [NSMutableData dataWithLength:size];
    EACH(size) ((uint8_t *)changeable.mutableBytes)[i] = (uint8_t)(i * 7);
    NSData *bytes = [changeable copy], *absent = [NSData dataWithBytes:"abc" length:3];
    const void *start = bytes.bytes;
    NSString *letters = [bytes base64EncodedStringWithOptions:0];
    TIME_OBJECT("data: make", [NSData dataWithBytes:start length:size]);
    TIME("data: append", NSMutableData *m = [NSMutableData new]; EACH(size / 4) [m appendBytes:"four" length:4]);
    TIME_OBJECT("data: subdata", [bytes subdataWithRange:NSMakeRange(1, size / 2)]);
    TIME_NUMBER("data: isEqual", [bytes isEqual:changeable]);
    TIME_NUMBER("data: hash", bytes.hash);
    TIME_NUMBER("data: search", [bytes rangeOfData:absent options:0 range:NSMakeRange(0, size)].length);
    TIME_OBJECT("data: to base64", [bytes base64EncodedStringWithOptions:0]);
    TIME_OBJECT("data: from base64", [[NSData alloc] initWithBase64EncodedString:letters options:0]);
}

@interface Record : NSObject {
    id _note;
}
@property(nonatomic) long rank;
@property(nonatomic) Record *owner;
@end

@implementation Record
@end

static void collections(NSUInteger count) {
    NSMutableArray *numbers = [NSMutableArray new], *records = [NSMutableArray new];
    NSMutableIndexSet *even = [NSMutableIndexSet new];
    EACH(count) {
        Record *record = [Record new];
        record.rank = (long)(i * 2654435761u % count);
        record.owner = records.firstObject;
        [records addObject:record];
        [numbers addObject:@(record.rank)];
        if (i % 2 == 0) [even addIndex:i];
    }
    NSSet *set = [NSSet setWithArray:numbers];
    NSDictionary *dictionary = [NSDictionary dictionaryWithObjects:records forKeys:numbers];
    NSOrderedSet *ordered = [NSOrderedSet orderedSetWithArray:numbers];
    __unsafe_unretained id *room = (__unsafe_unretained id *)calloc(2 * count, sizeof(id));
    TIME("array: append", NSMutableArray *m = [NSMutableArray new]; for (id n in numbers) [m addObject:n]);
    TIME("array: read", EACH(count) sink = numbers[i] != nil);
    TIME_NUMBER("array: search", [numbers indexOfObject:@-1]);
    TIME_OBJECT("array: sort", [numbers sortedArrayUsingSelector:@selector(compare:)]);
    TIME_OBJECT("array: copy", [records copy]);
    TIME("array: getObjects", [records getObjects:room]);
    TIME_OBJECT("array: description", numbers.description);
    TIME("dictionary: fill", NSMutableDictionary *m = [NSMutableDictionary new]; for (id n in numbers) m[n] = n);
    TIME("dictionary: look up", for (id n in numbers) sink = dictionary[n] != nil);
    TIME("dictionary: getObjects", [dictionary getObjects:room andKeys:room + count]);
    TIME_OBJECT("set: make", [NSSet setWithArray:numbers]);
    TIME("set: look up", for (id n in numbers) sink = [set containsObject:n]);
    TIME_OBJECT("ordered set: make", [NSOrderedSet orderedSetWithArray:numbers]);
    TIME("ordered set: read", EACH(count) sink = ordered[i] != nil);
    TIME_NUMBER("ordered set: find", [ordered indexOfObject:numbers[count / 2]]);
    TIME("index set: add", NSMutableIndexSet *m = [NSMutableIndexSet new]; EACH(count / 2) [m addIndex:2 * i]);
    TIME("index set: look up", EACH(count) sink = [even containsIndex:i]);
    TIME("index set: enumerate", [even enumerateIndexesUsingBlock:^(NSUInteger i, BOOL *stop) { sink = i + *stop; }]);
    TIME_OBJECT("index set: objects", [records objectsAtIndexes:even]);
    TIME("keys: get", for (Record *r in records) sink = [r valueForKey:@"rank"] != nil);
    TIME("keys: set", for (Record *r in records) [r setValue:@(r.rank) forKey:@"rank"]);
    TIME("keys: ivar", for (Record *r in records) sink = [r valueForKey:@"note"] != nil);
    TIME("keys: path", for (Record *r in records) sink = [r valueForKeyPath:@"owner.rank"] != nil);
    TIME_OBJECT("keys: sum", [records valueForKeyPath:@"@sum.rank"]);
    NSArray *by_rank = @[ [NSSortDescriptor sortDescriptorWithKey:@"rank" ascending:YES] ];
    TIME_OBJECT("keys: sort", [records sortedArrayUsingDescriptors:by_rank]);
    free(room);
}

int main(int argc, char **argv) {
    if (argc > 1) wanted = argv[1];
    for (NSNumber *size in @[ @16, @100000 ]) {
        NSUInteger count = size.unsignedIntegerValue;
        for (NSString *sample in @[ @"the quick brown fox jumps over a lazy dog ", @"déjà vu, привет мир 你好 größer ελπίδα " ]) {
            @autoreleasepool {
                NSString *text = @([@"" stringByPaddingToLength:count withString:sample startingAtIndex:0].UTF8String);
                NSString *word = [text substringToIndex:4];
                snprintf(variant, sizeof variant, "%lu, %s", count, [sample hasPrefix:@"the"] ? "ASCII" : "not ASCII");
                making(text, word);
                comparing(text, word);
                characters(text);
            }
        }
        @autoreleasepool {
            snprintf(variant, sizeof variant, "%lu", count);
            data(count);
            collections(count);
        }
    }
}
