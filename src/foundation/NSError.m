#include "Collections.h"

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
    _userInfo = [userInfo copy];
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

- (NSString *)description {
    NSString *text = domain_and_code(self), *given = [self localizedDescription];
    if (![text isEqual:given]) text = [text stringByAppendingFormat:@" \"%@\"", given];
    NSMutableDictionary *rest = [NSMutableDictionary dictionaryWithDictionary:[self userInfo]];
    [rest removeObjectForKey:NSLocalizedDescriptionKey];
    return [rest count] ? [text stringByAppendingFormat:@" UserInfo=%@", rest] : text;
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
