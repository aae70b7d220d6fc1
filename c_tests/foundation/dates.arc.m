// uses: base
#include "parts/modes.h"

#include <math.h>
#include <time.h>

static NSDate *at(NSTimeInterval seconds) {
    NSDate *date = [NSDate dateWithTimeIntervalSinceReferenceDate:seconds];
    NSTimeInterval kept = date.timeIntervalSinceReferenceDate;
    CHECK_MSG(memcmp(&kept, &seconds, sizeof kept) == 0, "%a became %a", seconds, kept);
    return date;
}

static void run_checks(void) {
    for (int exponent = -1074; exponent < 1024; exponent++) {
        double power = ldexp(1, exponent);
        bool fits = exponent >= -63 && exponent < 64;
        CHECK_EQ(IS_TAGGED(at(power)), fits && _objc_taggedPointersEnabled());
        at(-nextafter(power, 0));
    }
    CHECK_FITS([NSDate date]);
    CHECK_FITS([NSDate new]);
    CHECK_FITS(at(-0.0));
    CHECK([at(0.0) isEqual:at(-0.0)] && at(0.0).hash == at(-0.0).hash);
    CHECK([at(1e300) isEqual:at(1e300)] && at(1e300).hash == at(1e300).hash);
    CHECK(![at(1) isEqual:at(2)] && ![at(1) isEqual:@1] && ![at(0) isEqual:nil]);
    CHECK([at(1) compare:at(INFINITY)] == NSOrderedAscending);
    CHECK([[NSDate distantFuture] compare:[NSDate distantPast]] == NSOrderedDescending);

    CHECK([[at(1) dateByAddingTimeInterval:2.5] timeIntervalSinceDate:at(0.5)] == 3);
    CHECK(fabs([NSDate date].timeIntervalSince1970 - (double)time(NULL)) < 1000);
    CHECK(fabs([NSDate dateWithTimeIntervalSinceNow:1e6].timeIntervalSinceNow - 1e6) < 1000);
    CHECK_TEXT([NSDate dateWithTimeIntervalSince1970:86399.9].description,
               "1970-01-01 23:59:59 +0000");
    CHECK_TEXT(at(-0.5).description, "2000-12-31 23:59:59 +0000");
    CHECK_TEXT([NSDate distantFuture].description, "4001-01-01 00:00:00 +0000");
    CHECK_TEXT(at(NAN).description, "nan seconds from 2001");
}
