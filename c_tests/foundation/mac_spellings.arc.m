// The Mac's spellings mean what they do there, and leave glibc's headers working.
// uses: foundation
// variant: gnustep
// cflags: -Iinclude/darwin -include MacSpellings.h
#import <Foundation/Foundation.h>

#import <Availability.h>
#import <TargetConditionals.h>
#include <netdb.h>
#include <spawn.h>
#include <sys/stat.h>

#include "test.h"

#if TARGET_OS_IPHONE || TARGET_OS_MAC || !TARGET_RT_64_BIT || !TARGET_OS_LINUX
#error the target is described wrongly
#endif

typedef id __nonnull (^Reply)(id __nullable answer, id __null_unspecified other);
typedef id _Nonnull (*Maker)(char *__nonnull name);
typedef id _Nonnull Merger(id _Nonnull (id, id));
void as_glibc_does(char *_Nonnull first, char *_Nonnull second) __nonnull((1, 2));

@interface Meter : NSObject
- (void)old __deprecated;
- (void)older __deprecated_msg("gone");
- (void)oldest DEPRECATED_MSG_ATTRIBUTE("gone");
- (void)recent API_AVAILABLE(macos(10.15), ios(13.0)) __OSX_AVAILABLE_STARTING(__MAC_10_7, __IPHONE_5_0);
@end

static UInt8 low_byte(UInt32 value, __unused SInt64 spare) {
    return (UInt8)value;
}

int main(void) {
    Reply reply = ^(id answer, __unused id other) { return answer ?: [NSNull null]; };
    CHECK(reply(nil, nil) == [NSNull null]);
    CHECK_EQ(low_byte(0x1ff, -1), 255);
    CHECK_STR_EQ(@encode(struct { SInt8 a; UInt16 b; SInt32 c; UInt64 d; Float32 e; }), "{?=cSiQf}");
}
