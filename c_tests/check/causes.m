// Why a dead object was used: each cause gets its own advice, and each dead object one report.
// uses: base
// variant: clang-19 abi-2.2
// skip: checked (it sets the checks up itself)
#include "parts/gallery.h"
#include <objc/NSObject.h>
#include <pthread.h>

@interface Part : NSObject
@end
@implementation Part
@end

// Overrides must not make all callers look alike.
@interface LoggedPart : Part
@end
@implementation LoggedPart
static volatile int logged;
- (id)retain {
    [super retain];
    logged++;
    return self;
}
- (oneway void)release {
    [super release];
    logged++;
}
@end

@interface Machine : NSObject {
    id _spare;
}
@property(nonatomic, retain) id part;
@property(atomic, retain) id shared;
@property(nonatomic, assign) id delegate, parent;
@end

@implementation Machine
- (void)keepSpare:(id)part {
    _spare = [part retain];
}
- (void)makeSpare {
    _spare = [Part new];
}
- (id)spare {
    return _spare;
}
- (void)scrapSpare {
#line 200
    [_spare release];
    NO_TAIL_CALL;
}
- (void)notify {
    [_delegate hash];
    logged += _delegate != nil;
}
- (void)dealloc {
    [_parent hash];
    [_spare release];
    [_part release];
    [_shared release];
    [super dealloc];
}
@end

// The release is a tail call when optimised.
OWN_FRAME static void borrow(id object) {
    [object retain];
    logged++;
    [object release];
}

static void keep_busy(id object) {
    for (int i = 0; i < 3000; i++) borrow(object);
}

OWN_FRAME static void steal(id object) {
#line 300
    [object release];
    NO_TAIL_CALL;
}

static void steal_long_before(Class class) {
    Machine *first = [Machine new], *second = [Machine new];
    id part = [class new];
    [first keepSpare:part];
    second.part = part;
    [part release];
    keep_busy(part);
    steal(part);
    keep_busy(part);
    [second release];
    [first release];
}

static void old_release(void) { steal_long_before([Part class]); }
static void overridden(void) { steal_long_before([LoggedPart class]); }

static void by_its_owner(void) {
    Machine *machine = [Machine new], *other = [Machine new];
    [machine makeSpare];
    other.part = [machine spare];
    [machine scrapSpare];
    keep_busy(other.part);
    [machine release];
    [other release];
}

// An atomic getter's value is autoreleased only once its caller has failed to claim it.
static void after_getter(void) {
    Machine *machine = [Machine new];
    @autoreleasepool {
        machine.shared = [[Part new] autorelease];
    }
    @autoreleasepool {
        id part = machine.shared;
#line 350
        [part release];
    }
    [machine release];
}

static void dangling(void) {
    Machine *machine = [Machine new];
    machine.delegate = [Part new];
    [machine.delegate release];
    [machine notify];
    [machine release];
}

static void orphan(void) {
    @autoreleasepool {
        Machine *parent = [Machine new], *child = [[Machine new] autorelease];
        parent.part = child;
        child.parent = parent;
        [parent release];
    }
}

OWN_FRAME static void fail(id *error) {
#line 400
    *error = [[Part new] autorelease];
}

static void escaped(void) {
    id error;
    @autoreleasepool {
        fail(&error);
    }
    [error hash];
}

static void *replace_part(void *machine) {
    ((Machine *)machine).part = nil;
    return NULL;
}

// The unlucky order of a reader and a setter, made certain.
static void race(void) {
    Machine *machine = [Machine new];
    id part = [Part new];
    machine.part = part;
    [part release];
    id seen = machine.part;
    pthread_t writer;
    CHECK_EQ(pthread_create(&writer, NULL, replace_part, machine), 0);
    pthread_join(writer, NULL);
    [seen retain];
    [machine release];
}

static id dead_part(void) {
    id part = [Part new];
    [part release];
    return part;
}

static void many_uses(void) {
    id part = dead_part();
    [part hash];
    [part retain];
    [part class];
    [part release];
}

static void endless(void) {
    id part = dead_part();
    while (![part hash]) continue;
}

// Each bit of `path` picks a call site, so nearly every use has a stack of its own.
OWN_FRAME static void descend(unsigned path) {
    if (path == 1) {
        [dead_part() hash];
    } else if (path & 1) {
        descend(path >> 1);
        logged++;
    } else {
        descend(path >> 1);
        logged--;
    }
    NO_TAIL_CALL;
}

static void many_stacks(void) {
    for (unsigned path = 1; path <= 5000; path++) descend(path);
}

static void correct(void) {
    Machine *machine = [Machine new];
    id part = [LoggedPart new];
    machine.part = machine.delegate = part;
    [machine keepSpare:part];
    steal(part);
    keep_busy(part);
    [machine notify];
    [machine release];
}

// The ledger's lines, without what follows them.
static const char *ledger_of(const char *scenario) {
    const char *text = reports_of(scenario, 1), *start = strstr(text, "that nothing balances");
    CHECK_MSG(start, "no ledger in:\n%s", text);
    CHECK_IN_ORDER(start, "recent retains and releases", "This is an extra release");
    return strndup(start, strstr(start, "Its recent") - start);
}

int main(int argc, char **argv) {
    PLAY_IF_NAMED(old_release);
    PLAY_IF_NAMED(overridden);
    PLAY_IF_NAMED(by_its_owner);
    PLAY_IF_NAMED(after_getter);
    PLAY_IF_NAMED(dangling);
    PLAY_IF_NAMED(orphan);
    PLAY_IF_NAMED(escaped);
    PLAY_IF_NAMED(race);
    PLAY_IF_NAMED(many_uses);
    PLAY_IF_NAMED(endless);
    PLAY_IF_NAMED(many_stacks);
    PLAY_IF_NAMED(correct);

    for (const char **scenario = (const char *[]){"old_release", "overridden", NULL}; *scenario; scenario++) {
        char *ledger = (char *)ledger_of(*scenario);
        CHECK_IN_ORDER(ledger, "-1 release     steal causes.m:300", "+1 retain");
        CHECK_MSG(occurrences(ledger, "\n") == 3, "more than the two lines in:\n%s", ledger);
        free(ledger);
    }
    CHECK_FINDS(by_its_owner, "Machine._part still points to it", "No retain answers the release at",
                "-[Machine scrapSpare] causes.m:200", "This is an extra release");
    CHECK_FINDS(after_getter, "No retain answers the release at after_getter causes.m:350");
    CHECK_FINDS(dangling, "-[Machine notify]", "Machine._delegate is a dangling pointer");
    CHECK_FINDS(orphan, "-[Machine dealloc]", "child outlived its parent", "Machine._parent");
    CHECK_FINDS(escaped, "Autoreleased", "fail causes.m:400", "escaped its autorelease pool");
    CHECK_FINDS(race, "retain of", "Last released, on thread 2", "looks like a race", "atomic");
    CHECK_FINDS(many_uses, "message -hash", "without owning it", "happened 4 times");
    CHECK_FINDS(endless, "message -hash", "stopping the program");
    CHECK_FINDS(many_stacks, "message -hash", "happened 5000 times");
    CHECK_SILENT(correct);
}
