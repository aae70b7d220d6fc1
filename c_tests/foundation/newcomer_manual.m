// A program in the style of an older tutorial: no ARC, and no header but Foundation's.
// uses: foundation
// variant: gnustep
#import <Foundation/Foundation.h>

FOUNDATION_EXPORT NSString *const BankErrorDomain;
NSString *const BankErrorDomain = @"Bank";

@interface Account : NSObject <NSCopying> {
    NSMutableArray *history;
}
@property(nonatomic, copy) NSString *owner;
@property(nonatomic, readonly) NSInteger balance;
- (id)initWithOwner:(NSString *)owner;
- (BOOL)change:(NSInteger)amount error:(NSError **)error;
@end

@implementation Account
- (id)initWithOwner:(NSString *)owner {
    NSParameterAssert(owner);
    if ((self = [super init])) {
        _owner = [owner copy];
        history = [[NSMutableArray alloc] init];
    }
    return self;
}

- (BOOL)change:(NSInteger)amount error:(NSError **)error {
    NSAssert1(amount != 0, @"%@ changed nothing", _owner);
    if (_balance + amount < 0) {
        NSDictionary *details = [NSDictionary dictionaryWithObject:@"Not enough money"
                                                            forKey:NSLocalizedDescriptionKey];
        if (error) *error = [NSError errorWithDomain:BankErrorDomain code:1 userInfo:details];
        return NO;
    }
    _balance += amount;
    [history addObject:[NSNumber numberWithInteger:amount]];
    return YES;
}

- (NSComparisonResult)compareOwners:(Account *)other {
    return [_owner caseInsensitiveCompare:[other owner]];
}

- (id)copyWithZone:(NSZone *)zone {
    return [[[self class] allocWithZone:zone] initWithOwner:[_owner stringByAppendingString:@"2"]];
}

- (NSString *)description {
    return [NSString stringWithFormat:@"%@: %@", _owner, [history componentsJoinedByString:@" "]];
}

- (void)dealloc {
    printf("closing %s\n", [_owner UTF8String]);
    [_owner release];
    [history release];
    [super dealloc];
}
@end

int main(void) {
    NSAutoreleasePool *pool = [[NSAutoreleasePool alloc] init];
    NSMutableArray *accounts = [[NSMutableArray alloc] init];
    NSEnumerator *names = [[@"Zoe,adam" componentsSeparatedByString:@","] objectEnumerator];
    NSString *name;
    while ((name = [names nextObject])) {
        Account *account = [[Account alloc] initWithOwner:name];
        [accounts addObject:account];
        printf("%s has %lu owners\n", [name UTF8String], (unsigned long)[account retainCount]);
        [account release];
    }
    [accounts sortUsingSelector:@selector(compareOwners:)];

    NSError *error = nil;
    Account *first = [accounts objectAtIndex:0];
    [first change:50 error:NULL];
    [first change:-20 error:NULL];
    if (![first change:-40 error:&error]) puts([[error localizedDescription] UTF8String]);
    @try {
        [accounts objectAtIndex:2];
    } @catch (NSException *exception) {
        puts([[exception name] UTF8String]);
    } @finally {
        puts([[accounts description] UTF8String]);
    }

    NSArray *copies = [[NSArray alloc] initWithArray:[NSArray arrayWithObject:first] copyItems:YES];
    [copies release];
    [pool drain];

    pool = [[NSAutoreleasePool alloc] init];
    [accounts removeLastObject];
    puts("one is left");
    [accounts release];
    [pool drain];
    return 0;
}
