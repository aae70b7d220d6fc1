// A program in the style of a recent tutorial: ARC, generics, and no header but Foundation's.
// uses: foundation
// variant: gnustep
// cflags: -fobjc-arc-exceptions
#import <Foundation/Foundation.h>

#pragma clang diagnostic ignored "-Wunused-parameter"

typedef NS_ENUM(NSUInteger, Genre) { GenreNovel, GenrePoetry };
typedef NS_OPTIONS(NSUInteger, Marks) { MarkRead = 1 << 0, MarkLent = 1 << 1 };
typedef struct __attribute__((objc_boxable)) {
    CGFloat width, height;
} Cover;

NS_ASSUME_NONNULL_BEGIN
@protocol Lendable <NSObject>
- (BOOL)lend:(NSError **)error;
@end

@interface Book : NSObject <NSCopying, Lendable>
@property(nonatomic, copy) NSString *title;
@property(nonatomic) NSInteger year NS_AVAILABLE(10_6, 4_0);
@property(nonatomic) Genre genre;
@property(nonatomic) Marks marks;
- (instancetype)initWithTitle:(NSString *)title year:(NSInteger)year NS_DESIGNATED_INITIALIZER;
@end
NS_ASSUME_NONNULL_END

@implementation Book
- (instancetype)init {
    return [self initWithTitle:@"Untitled" year:0];
}
- (instancetype)initWithTitle:(NSString *)title year:(NSInteger)year {
    NSParameterAssert(title.length > 0);
    if ((self = [super init])) {
        _title = [title copy];
        _year = year;
    }
    return self;
}
- (id)copyWithZone:(nullable NSZone *)zone {
    return [[[self class] allocWithZone:zone] initWithTitle:_title year:_year];
}
- (BOOL)isEqual:(id)other {
    return [other isKindOfClass:Book.class] && [_title isEqualToString:[other title]];
}
- (NSUInteger)hash {
    return _title.hash;
}
- (NSComparisonResult)compare:(Book *)other {
    return [_title caseInsensitiveCompare:other.title];
}
- (NSString *)description {
    return [NSString stringWithFormat:@"%@ %ld", _title, (long)_year];
}
- (BOOL)lend:(NSError **)error {
    if (!(_marks & MarkLent)) {
        _marks |= MarkLent;
        return YES;
    }
    *error = [NSError errorWithDomain:@"Library" code:7 userInfo:@{NSLocalizedDescriptionKey : @"It is out"}];
    return NO;
}
@end

static void say(id object) {
    puts([object description].UTF8String);
}

static NSMutableArray<Book *> *shelve(NSString *list) {
    NSMutableArray<Book *> *shelf = [NSMutableArray new];
    for (NSString *line in [list componentsSeparatedByString:@";"]) {
        NSUInteger colon = [line rangeOfString:@":"].location;
        [shelf addObject:[[Book alloc] initWithTitle:[line substringToIndex:colon]
                                                year:[line substringFromIndex:colon + 1].integerValue]];
    }
    return shelf;
}

static void browse(NSMutableArray<Book *> *shelf) {
    NSComparator by_year = ^NSComparisonResult(Book *a, Book *b) { return [@(a.year) compare:@(b.year)]; };
    say([shelf sortedArrayUsingSelector:@selector(compare:)]);
    say([shelf sortedArrayWithOptions:NSSortStable usingComparator:by_year]);
    say(@([shelf indexOfObjectWithOptions:0
                              passingTest:^BOOL(Book *book, NSUInteger i, BOOL *stop) { return book.year < 1850; }]));
    [shelf sortWithOptions:NSSortStable usingComparator:by_year];
    NSMutableDictionary<NSString *, Book *> *index = [NSMutableDictionary dictionary];
    [shelf enumerateObjectsUsingBlock:^(Book *book, NSUInteger i, BOOL *stop) { index[book.title] = book; }];
    NSSet<NSString *> *early = [index keysOfEntriesPassingTest:^BOOL(NSString *key, Book *book, BOOL *stop) {
        return book.year < 1850;
    }];
    say([early.allObjects sortedArrayUsingSelector:@selector(compare:)]);
    __block NSInteger total = 0;
    [index enumerateKeysAndObjectsWithOptions:0 usingBlock:^(id key, Book *book, BOOL *stop) { total += book.year; }];
    say(@(total));

    NSArray<Book *> *shallow = [shelf copy], *deep = [[NSArray alloc] initWithArray:shelf copyItems:YES];
    shelf.firstObject.year = 1;
    say(@[ shallow[0], deep[0], @([deep isEqualToArray:shallow]), @([NSSet setWithArray:deep].count) ]);
    [shelf addObjectsFromArray:shelf];
    [shelf removeObject:deep[1]];
    say([shelf componentsJoinedByString:@"|"]);
}

static void go_wrong(NSMutableArray<Book *> *shelf) {
    NSError *error;
    id<Lendable> book = shelf.lastObject;
    if ([book lend:&error] && ![book lend:&error]) say(@[ error.domain, @(error.code), error.localizedDescription ]);
    NS_DURING
        say(shelf[99]);
    NS_HANDLER
        say(localException.name);
    NS_ENDHANDLER
    @try {
        for (Book *each in shelf) [shelf removeObject:each];
    } @catch (NSException *exception) {
        say(exception.name);
    } @finally {
        say(@(shelf.count));
    }
}

static void odds_and_ends(void) {
    Cover cover = {12.5, 20}, unboxed;
    [@(cover) getValue:&unboxed];
    say(@{@"area" : @(unboxed.width * unboxed.height), @"owner" : [NSNull null]});
    say(@[ NSStringFromClass([[NSClassFromString(@"Book") new] class]), NSStringFromProtocol(@protocol(Lendable)) ]);

    NSMutableString *chant = [@"ha" mutableCopy];
    [chant appendString:chant];
    say(@[ chant, [chant commonPrefixWithString:@"HAHO" options:NSCaseInsensitiveSearch],
           [chant commonPrefixWithString:@"HA" options:0] ]);
    char bytes[4];
    say(@[ @([@"four" getCString:bytes maxLength:4 encoding:NSUTF8StringEncoding]),
           @([@"né" getCString:bytes maxLength:4 encoding:NSUTF8StringEncoding]) ]);
    puts(bytes);

    NSDate *lent = [NSDate dateWithTimeIntervalSince1970:100], *due = [NSDate dateWithTimeInterval:60 sinceDate:lent];
    say(@[ @([due earlierDate:lent].timeIntervalSince1970), @([lent laterDate:due].timeIntervalSince1970) ]);
}

int main(int argc, const char *argv[]) {
    @autoreleasepool {
        NSMutableArray<Book *> *shelf = shelve(@"Walden:1854;emma:1815;Ivanhoe:1819;Dracula:1897");
        browse(shelf);
        go_wrong(shelf);
        odds_and_ends();
    }
    return 0;
}
