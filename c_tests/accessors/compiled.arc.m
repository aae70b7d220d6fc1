// Atomic properties, as clang compiles them, under racing readers and writers.
// uses: base
#include "racing.h"
#include "specimen.h"

typedef struct {
    long first, middle[2000], last;
} Span;

@interface Value : Specimen
@end
@implementation Value
- (id)copyWithZone:(struct _NSZone *)zone { return (void)zone, [Value new]; }
@end

@interface Holder : Specimen
@property(atomic, strong) Value *retained;
@property(atomic, copy) Value *copied;
@property(atomic, weak) Value *observed;
@property(atomic, copy) BOOL (^action)(void);
@property(atomic) Span span;
@end
@implementation Holder
@end

static Holder *holder;

static void write_all(long number) {
    Value *value = [Value new];
    holder.retained = value;
    holder.copied = value;
    holder.observed = value;
    holder.action = ^{ return [value isAlive]; };
    holder.span = (Span){.first = number, .last = number};
}

static void write_or_read(int index) {
    for (long round = scaled(8000); round > 0; round--) {
        @autoreleasepool {
            if (index < 2) write_all(round);
            CHECK([holder.retained isAlive] && [holder.copied isAlive] && holder.action());
            Value *observed = holder.observed;
            CHECK(!observed || [observed isAlive]);
            Span span = holder.span;
            CHECK_EQ(span.first, span.last);
        }
    }
}

int main(void) {
    @autoreleasepool {
        holder = [Holder new];
        write_all(0);
        CHECK(holder.copied != holder.retained);
    }
    race(4, write_or_read);
    @autoreleasepool {
        write_all(0);
        holder.retained = nil;
        holder.action = nil;
    }
    CHECK(!holder.observed);
    holder = nil;
    CHECK_ALIVE(0);
}
