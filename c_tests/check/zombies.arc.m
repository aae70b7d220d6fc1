// Dead objects reached from ARC code.
// uses: base
// variant: clang-19 abi-2.2 -gdwarf-5
// checks: own
#include "parts/gallery.h"
#include <objc/NSObject.h>

typedef struct {
    long words[6];
} Large;

@interface Ledger : NSObject
@end

@implementation Ledger
- (long)total_for:(int)year {
    return year;
}
- (Large)large {
    return (Large){{1}};
}
@end

@interface Report : NSObject
@property(nonatomic, strong) Ledger *ledger;
@end

@implementation Report
- (void)borrow:(void *)pointer {
#line 100
    (void)(__bridge_transfer Ledger *)pointer;
    NO_TAIL_CALL;
}
- (long)print {
#line 200
    return [_ledger total_for:1] + 1;
}
@end

OWN_FRAME static Report *robbed_report(void) {
    Report *report = [Report new];
#line 300
    report.ledger = [Ledger new];
    void *pointer = (__bridge void *)report.ledger;
    [report borrow:pointer];
    return report;
}

static void message(void) {
    static Report *kept;
    @autoreleasepool {
        kept = robbed_report();
    }
    CHECK_EQ([kept print], 1);
}

static void owner_dies(void) {
    @autoreleasepool {
        robbed_report();
    }
}

OWN_FRAME static void *dead_ledger(void) {
    static Ledger *volatile only_owner;
    only_owner = [Ledger new];
    void *pointer = (__bridge void *)only_owner;
    only_owner = nil;
    return pointer;
}

__weak Ledger *weak;

static void weak_store(void) {
    __unsafe_unretained Ledger *dead = (__bridge Ledger *)dead_ledger();
    weak = dead;
}

static void structure_message(void) {
    __unsafe_unretained Ledger *dead = (__bridge Ledger *)dead_ledger();
    [dead large];
}

static void repeated(void) {
    __unsafe_unretained Ledger *dead = (__bridge Ledger *)dead_ledger();
    for (int i = 0; i < 1000; i++) [dead total_for:i];
}

static void block_call(void) {
    static Large (^volatile only_owner)(void);
    long captured = getpid();
    only_owner = ^{ return (Large){{captured}}; };
    void *pointer = (__bridge void *)only_owner;
    only_owner = nil;
    // As C code calls it, with no retain first.
    ((Large(*)(void *))((void **)pointer)[2])(pointer);
}

int main(int argc, char **argv) {
    PLAY_IF_NAMED(message);
    PLAY_IF_NAMED(owner_dies);
    PLAY_IF_NAMED(weak_store);
    PLAY_IF_NAMED(structure_message);
    PLAY_IF_NAMED(repeated);
    PLAY_IF_NAMED(block_call);

    const char *text = reports_of("message", 1);
    CHECK_IN_ORDER(text, "zombies: message -total_for: sent to an object of class Ledger", "This use",
                   "-[Report print] zombies.arc.m:200", "Last released", "Allocated",
                   "robbed_report zombies.arc.m:300", "recent retains and releases", "release",
                   "-[Report borrow:] zombies.arc.m:100");
    CHECK_LACKS(text, "objc_");
    CHECK_LACKS(text, ".rs:");
    CHECK_FINDS(owner_dies, "release of an object of class Ledger", "owner_dies", "-[Report borrow:]");
    CHECK_FINDS(weak_store, "weak store of an object of class Ledger", "Last released", "dead_ledger");
    CHECK_FINDS(structure_message, "message -large sent to");
    CHECK_FINDS(repeated, "#1 zombies", "#1 (zombies) happened 1000 times");
    CHECK_FINDS(block_call, "call of a block that is already dead", "block_call");
}
