// For tests whose output is the same on libarcrt-foundation and on GNUstep Base.
#pragma once

#import <Foundation/Foundation.h>

// Tests pass nil on purpose, and ignore arguments and results.
#pragma clang diagnostic ignored "-Wnonnull"
#pragma clang diagnostic ignored "-Wunused-parameter"
#pragma clang diagnostic ignored "-Wunused-variable"
#pragma clang diagnostic ignored "-Wunused-value"

static inline void show(const char *source, id (^evaluate)(void)) {
    @try {
        id value = evaluate();
        printf("%s -> %s\n", source, value ? [value description].UTF8String : "nil");
    } @catch (NSException *exception) {
        printf("%s raises %s\n", source, exception.name.UTF8String);
    }
}

/// Base's NSStringFromRange differs from Apple's.
static inline NSString *range_text(NSRange range) {
    return [NSString stringWithFormat:@"{location=%lu, length=%lu}", range.location, range.length];
}

/// Each prints its argument, and then the value or the name of the exception.
#define SHOW(...) show(#__VA_ARGS__, ^id { return __VA_ARGS__; })
#define SHOW_NUMBER(...) show(#__VA_ARGS__, ^id { return @(__VA_ARGS__); })
#define SHOW_RANGE(...) show(#__VA_ARGS__, ^id { return range_text(__VA_ARGS__); })
/// Runs statements, and prints what they have made of the subject.
#define AFTER(subject, ...) show(#__VA_ARGS__, ^id { __VA_ARGS__; return subject; })

/// For collections whose order is not defined.
static inline NSArray *sorted(id<NSFastEnumeration> collection) {
    NSMutableArray *objects = [NSMutableArray array];
    for (id object in collection) [objects addObject:object];
    return [objects sortedArrayUsingSelector:@selector(compare:)];
}

/// Hides nil from the compiler, and from the preprocessor, which spells it in several ways.
static __unsafe_unretained id nothing;
