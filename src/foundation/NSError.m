#include "Support.h"

NSErrorDomain const NSCocoaErrorDomain = @"NSCocoaErrorDomain";
NSErrorDomain const NSPOSIXErrorDomain = @"NSPOSIXErrorDomain";

NSErrorUserInfoKey const NSLocalizedDescriptionKey = @"NSLocalizedDescriptionKey";
NSErrorUserInfoKey const NSLocalizedFailureReasonErrorKey = @"NSLocalizedFailureReasonErrorKey";
NSErrorUserInfoKey const NSLocalizedRecoverySuggestionErrorKey =
    @"NSLocalizedRecoverySuggestionErrorKey";
NSErrorUserInfoKey const NSUnderlyingErrorKey = @"NSUnderlyingErrorKey";

@implementation NSError

+ (instancetype)errorWithDomain:(NSErrorDomain)domain
                           code:(NSInteger)code
                       userInfo:(NSDictionary *)userInfo {
    return [[[self alloc] initWithDomain:domain code:code userInfo:userInfo] autorelease];
}

- (instancetype)initWithDomain:(NSErrorDomain)domain
                          code:(NSInteger)code
                      userInfo:(NSDictionary *)userInfo {
    if (!domain) FAIL_TO_INITIALIZE("the argument 'domain' is nil");
    if (!(self = [super init])) return nil;
    _domain = [domain copy];
    _code = code;
    _userInfo = [userInfo copy] ?: [NSDictionary new];
    return self;
}

- (void)dealloc {
    [_domain release];
    [_userInfo release];
    [super dealloc];
}

static NSString *domain_and_code(NSError *error) {
    return [NSString stringWithFormat:@"Error Domain=%@ Code=%ld", [error domain], [error code]];
}

- (NSString *)localizedDescription {
    NSString *given = [self userInfo][NSLocalizedDescriptionKey] ?: [self localizedFailureReason];
    return given ?: domain_and_code(self);
}

- (NSString *)localizedFailureReason {
    return [self userInfo][NSLocalizedFailureReasonErrorKey];
}

- (NSString *)localizedRecoverySuggestion {
    return [self userInfo][NSLocalizedRecoverySuggestionErrorKey];
}

/// Describes all but the underlying error, which it returns. Within `userInfo` that would be
/// quoted, and so double its backslashes at each link of a chain.
static NSError *append_error(NSMutableString *text, NSError *error) {
    NSString *plain = domain_and_code(error), *given = [error localizedDescription];
    [text appendString:plain];
    if (![plain isEqual:given]) [text appendFormat:@" \"%@\"", given];
    NSMutableDictionary *rest = [NSMutableDictionary dictionaryWithDictionary:[error userInfo]];
    [rest removeObjectForKey:NSLocalizedDescriptionKey];
    id underlying = [error userInfo][NSUnderlyingErrorKey];
    bool is_error = [underlying isKindOfClass:[NSError class]];
    if (is_error) [rest removeObjectForKey:NSUnderlyingErrorKey];
    if ([rest count]) [text appendFormat:@" UserInfo=%@", rest];
    return is_error ? underlying : nil;
}

- (NSString *)description {
    NSMutableString *text = [NSMutableString string];
    for (NSError *error = self; (error = append_error(text, error));) {
        [text appendString:@", caused by "];
    }
    return [[text copy] autorelease];
}

- (NSUInteger)hash {
    return [[self domain] hash] ^ (NSUInteger)[self code];
}

- (BOOL)isEqual:(id)object {
    if (![object isKindOfClass:[NSError class]]) return NO;
    NSError *other = object;
    return [self code] == [other code] && objects_equal([self domain], [other domain]) &&
           objects_equal([self userInfo], [other userInfo]);
}

- (id)copyWithZone:(NSZone *)zone {
    (void)zone;
    return [self retain];
}

@end
