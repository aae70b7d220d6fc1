// Data, base64, and the encodings of strings.
// uses: foundation
// variant: gnustep
#include "parts/show.h"

static NSData *bytes(const char *text) {
    return [NSData dataWithBytes:text length:strlen(text)];
}

static NSString *decoded(NSData *data, NSStringEncoding encoding) {
    return [[NSString alloc] initWithData:data encoding:encoding];
}

static NSData *from_base64(NSString *letters, NSDataBase64DecodingOptions options) {
    return [[NSData alloc] initWithBase64EncodedString:letters options:options];
}

static void reading(void) {
    NSData *data = bytes("banana\xff");
    SHOW(@[ data, NSData.data, @(data.length), [data subdataWithRange:NSMakeRange(1, 2)] ]);
    SHOW([data subdataWithRange:NSMakeRange(6, 2)]);
    SHOW(@[ @([data isEqual:[data mutableCopy]]), @([data isEqual:bytes("banana")]), @([data isEqual:@"banana"]) ]);
    SHOW_NUMBER(data.hash == [data.mutableCopy hash]);
    SHOW_RANGE([data rangeOfData:bytes("an") options:0 range:NSMakeRange(0, 7)]);
    SHOW_RANGE([data rangeOfData:bytes("an") options:NSDataSearchBackwards range:NSMakeRange(0, 7)]);
    SHOW_RANGE([data rangeOfData:bytes("a\xff") options:NSDataSearchBackwards | NSDataSearchAnchored range:NSMakeRange(0, 7)]);
    SHOW_RANGE([data rangeOfData:bytes("an") options:NSDataSearchAnchored range:NSMakeRange(0, 7)]);
    char some[12] = "", two[3] = "";
    [data getBytes:some length:3];
    [data getBytes:two range:NSMakeRange(2, 2)];
    printf("%s %s\n", some, two);
    SHOW([NSData dataWithBytesNoCopy:strdup("owned") length:5]);
    SHOW([NSMutableData dataWithBytesNoCopy:strdup("owned") length:5]);
    __block NSUInteger given_back = 0;
    @autoreleasepool {
        (void)[[NSData alloc] initWithBytesNoCopy:some length:3 deallocator:^(void *start, NSUInteger length) { given_back += length; }];
    }
    SHOW_NUMBER(given_back);
}

static void changing(void) {
    NSMutableData *data = [NSMutableData dataWithLength:2];
    AFTER(data, [data appendBytes:"abc" length:3]; [data appendData:bytes("de")]);
    NSData *before = [data copy];
    AFTER(data, data.length = 3; [data increaseLengthBy:2]; ((char *)data.mutableBytes)[0] = 1);
    AFTER(data, [data replaceBytesInRange:NSMakeRange(4, 3) withBytes:"xyz"]);
    AFTER(data, [data replaceBytesInRange:NSMakeRange(1, 1) withBytes:"1234" length:4]);
    AFTER(data, [data replaceBytesInRange:NSMakeRange(0, 3) withBytes:NULL length:0]);
    AFTER(data, [data resetBytesInRange:NSMakeRange(1, 2)]);
    AFTER(data, [data replaceBytesInRange:NSMakeRange(9, 1) withBytes:"x"]);
    AFTER(data, [data setData:bytes("hi")]);
    SHOW(before);
}

static void base64(void) {
    for (NSString *text in @[ @"", @"f", @"fo", @"foo", @"fö?>~" ]) {
        NSString *letters = [[text dataUsingEncoding:NSUTF8StringEncoding] base64EncodedStringWithOptions:0];
        SHOW(@[ letters, decoded(from_base64(letters, 0), NSUTF8StringEncoding) ]);
    }
    NSData *zeros = [NSMutableData dataWithLength:60];
    SHOW([zeros base64EncodedStringWithOptions:NSDataBase64Encoding64CharacterLineLength | NSDataBase64EncodingEndLineWithLineFeed]);
    SHOW([[zeros base64EncodedDataWithOptions:NSDataBase64Encoding76CharacterLineLength] subdataWithRange:NSMakeRange(74, 8)]);
    SHOW([[NSData alloc] initWithBase64EncodedData:bytes("Zm9v") options:0]);
    SHOW(from_base64(@"Zm\n9v", 0));
    SHOW(from_base64(@"Zm\n9v é Zg==", NSDataBase64DecodingIgnoreUnknownCharacters));
}

static void encodings(void) {
    NSStringEncoding all[] = {NSASCIIStringEncoding, NSISOLatin1StringEncoding, NSUTF8StringEncoding, NSUTF16StringEncoding,
                              NSUTF16BigEndianStringEncoding, NSUTF16LittleEndianStringEncoding,
                              NSUTF32BigEndianStringEncoding, NSUTF32LittleEndianStringEncoding};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++) {
        for (NSString *text in @[ @"ab", @"né", @"€😀" ]) {
            // Base cuts the end off a surrogate pair in this one.
            if (all[i] == NSUTF16StringEncoding && text.length == 3) continue;
            NSData *data = [text dataUsingEncoding:all[i]];
            printf("%lx %s %s %d\n", (long)all[i], text.UTF8String, data.description.UTF8String ?: "nil",
                   data && [decoded(data, all[i]) isEqual:text]);
        }
    }
    SHOW(decoded(bytes("\xc3"), NSUTF8StringEncoding));
    SHOW(decoded([NSData dataWithBytes:"\xfe\xff\0a" length:4], NSUTF16StringEncoding));
    SHOW(@[ @([@"né" canBeConvertedToEncoding:NSASCIIStringEncoding]), @([@"né" canBeConvertedToEncoding:NSISOLatin1StringEncoding]) ]);
    SHOW(bytes([@"né" cStringUsingEncoding:NSISOLatin1StringEncoding]));
    SHOW([[NSString alloc] initWithBytesNoCopy:strdup("taken") length:4 encoding:NSUTF8StringEncoding freeWhenDone:YES]);
}

int main(void) {
    @autoreleasepool {
        reading();
        changing();
        base64();
        encodings();
    }
}
