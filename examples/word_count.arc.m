// Ordinary Objective-C under ARC, on libarcrt-foundation.
// uses: foundation
// variant: gnustep
#import <Foundation/Foundation.h>

int main(void) {
    @autoreleasepool {
        NSArray<NSString *> *lines = @[ @"Retain and release", @"retain and autorelease and go" ];
        NSMutableDictionary<NSString *, NSNumber *> *counts = [NSMutableDictionary dictionary];
        for (NSString *line in lines) {
            for (NSString *word in [line.lowercaseString componentsSeparatedByString:@" "]) {
                counts[word] = @(counts[word].intValue + 1);
            }
        }
        printf("%s\n", counts.description.UTF8String);

        NSArray *words = [counts keysSortedByValueUsingSelector:@selector(compare:)];
        printf("the commonest word is \"%s\"\n", [words.lastObject UTF8String]);

        @try {
            printf("the tenth is \"%s\"\n", [words[9] UTF8String]);
        } @catch (NSException *exception) {
            printf("there is no tenth: %s\n", exception.name.UTF8String);
        }
    }
}
