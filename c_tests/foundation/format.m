// uses: base
// cflags: -Wno-format
#include "parts/modes.h"

#include <float.h>
#include <math.h>
#include <wchar.h>

#define CHECK_FORMAT(expected, ...) CHECK_TEXT(([NSString stringWithFormat:@__VA_ARGS__]), expected)

#define CHECK_LIKE_PRINTF(...)                          \
    do {                                                \
        char printed[1024];                             \
        snprintf(printed, sizeof printed, __VA_ARGS__); \
        CHECK_FORMAT(printed, __VA_ARGS__);             \
    } while (0)

@interface Silent : NSObject
@end
@implementation Silent
- (NSString *)description {
    return nil;
}
@end

@interface Thrower : NSObject
@end
@implementation Thrower
- (NSString *)description {
    @throw self;
}
@end

static void numbers(void) {
    CHECK_LIKE_PRINTF("%d %i %u %o %x %X", INT_MIN, -1, UINT_MAX, 8, 255, 255);
    CHECK_LIKE_PRINTF("%hhd %hhu %hd %hu", 0x1ff, 0x1ff, 0x1ffff, 0x1ffff);
    CHECK_LIKE_PRINTF("%ld %lld %qd %llu %zu %td %jx", LONG_MIN, LLONG_MAX, 1LL << 40, ULLONG_MAX,
                      SIZE_MAX, (ptrdiff_t)-1 * (1L << 40), UINTMAX_MAX);
    CHECK_LIKE_PRINTF("[%5d][%-5d][%05d][%+d][% d][%#x][%#o][%.3d][%8.3d][%.0d][%.d]", 1, 2, -3, 4,
                      5, 6, 7, 8, 9, 0, 0);
    CHECK_LIKE_PRINTF("[%*d][%*d][%.*f][%.*f][%*.*f]", 4, 1, -4, 2, 2, 0.125, -1, 0.5, 9, 3, 2.0);
    CHECK_LIKE_PRINTF("%f %lf %e %E %g %G %a %F", 0.1, -0.0, 1e300, 1e-300, 1e-5, NAN, 0.5,
                      INFINITY);
    CHECK_LIKE_PRINTF("%Lf %d %.20Lg", 1.5L, 7, 0.1L);
    CHECK_LIKE_PRINTF("%f|%300d|%-+ #0'-+ #0'12.4Lg", DBL_MAX, 1, 1.0L);
    CHECK_LIKE_PRINTF("%127d", 1);
    CHECK_LIKE_PRINTF("%128d", 1);
    CHECK_LIKE_PRINTF("%d%g%d%g%d%g%d%g%d%g%d%g%d%g%d%g%d%g%d%g", 0, .1, 2, .3, 4, .5, 6, .7, 8, .9,
                      0, .1, 2, .3, 4, .5, 6, .7, 8, .9);
    CHECK_FORMAT("-1 10 2", "%D %O %U", -1, 8, 2);
    CHECK_FORMAT("0x0 0xff [  0x1] 0x001", "%p %p [%5p] %05p", NULL, (void *)255, (void *)1,
                 (void *)1);
}

static void text(void) {
    CHECK_LIKE_PRINTF("[%s][%6s][%-6s][%.2s][%c][%3c] 100%%", "a", "b", "c", "def", 'g', 'h');
    CHECK_FORMAT("中[  文]é😀", "中[%3s]%C%lc", "文", 0xe9, 0x1f600);
    CHECK_FORMAT("a😀 b😀 c", "%S %ls %.1S", u"a😀", L"b😀", u"cd");
    CHECK_FORMAT("(null) (null) (null) (null)", "%@ %s %S %@", nil, NULL, NULL,
                 [[Silent new] autorelease]);
    CHECK_FORMAT("x 42 NSDate [  é][%d ]", "%@ %@ %@ [%3@][%-3@]", @"x", @42, [NSDate class], @"é",
                 @"%d");
    CHECK_FORMAT("a\xef\xbf\xbdz", "%s", "a\xffz");
    char *unterminated = memcpy(malloc(2), "ab", 2);
    CHECK_FORMAT("ab", "%.2s", unterminated);
    free(unterminated);
    CHECK([([NSString stringWithFormat:@"a\0%c%d", 0, 1]) isEqual:@"a\0\0001"]);
}

static void oddities(void) {
    CHECK_FORMAT("b 1.5 b   7", "%3$@ %2$g %3$@ %1$*4$d", 7, 1.5, @"b", 3);
    CHECK_FORMAT("%y %5中 1 %", "%y %5中 %d %", 1);
    int untouched = 9;
    CHECK_FORMAT("a1", "a%n%d", &untouched, 1);
    CHECK_EQ(untouched, 9);
    id thrower = [[Thrower new] autorelease], caught = nil;
    @try {
        [NSString stringWithFormat:@"%1000d%@", 1, thrower];
    } @catch (id thrown) {
        caught = thrown;
    }
    CHECK_PTR_EQ(caught, thrower);
}

static void skip_argument(void) { [NSString stringWithFormat:@"%2$d", 1, 2]; }
static void far_argument(void) { [NSString stringWithFormat:@"%2000000000$d", 1]; }
static void two_types(void) { [NSString stringWithFormat:@"%1$d %1$@", 1]; }
static void huge_width(void) { [NSString stringWithFormat:@"%99999999999d", 1]; }

static void log_lines(void) {
    errno = EDOM;
    NSLog(@"%@ %d %C", @"中", 1, 0xd800);
    NSLog(@"ends\n");
    CHECK_EQ(errno, EDOM);
}

static void logging(void) {
    Outcome outcome = run_in_child(log_lines);
    CHECK_EXITED(outcome, 0);
    char first[32], second[32];
    int end = 0;
    const char *layout =
        "%*4d-%*2d-%*2d %*2d:%*2d:%*2d.%*3d %*[^[][%*d:%*d] %31[^\n]%*[^]]] %31s%n";
    CHECK_EQ(sscanf(outcome.err, layout, first, second, &end), 2);
    CHECK_STR_EQ(first, "中 1 \xef\xbf\xbd");
    CHECK_STR_EQ(second, "ends");
    CHECK_STR_EQ(outcome.err + end, "\n");
}

static void run_checks(void) {
    numbers();
    text();
    oddities();
    logging();
    CHECK_FATAL(skip_argument, "never used", "%2$d");
    CHECK_FATAL(far_argument, "never used");
    CHECK_FATAL(two_types, "two types");
    CHECK_FATAL(huge_width, "too large");
}
