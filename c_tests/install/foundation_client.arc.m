// A user's program that names no class of libarcrt-foundation, only a method that it adds to
// strings. packaging/check builds it again against each installed copy.
// uses: foundation
// stdout: 2 words, then NSRangeException
#import <Foundation/Foundation.h>

int main(void) {
    @autoreleasepool {
        NSArray *words = [@"two words" componentsSeparatedByString:@" "];
        @try {
            NSLog(@"%@", words[2]);
        } @catch (id thrown) {
            printf("%lu words, then %s\n", words.count, [thrown name].UTF8String);
        }
    }
}
