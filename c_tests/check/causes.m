// Why a dead object was used: each cause gets its own advice, and each dead object one report.
// uses: base
// variant: clang-19 abi-2.2
// checks: own
#include "parts/gallery.h"
#include <objc/NSObject.h>
#include <pthread.h>
#include <semaphore.h>

static volatile int logged;

@interface Part : NSObject
@end
@implementation Part
@end

@interface Refusal : NSObject
@end
@implementation Refusal
- (id)init {
    [self release];
    logged++;
    return nil;
}
@end

static void (^farewell)(void);

@interface Leaver : NSObject
@end
@implementation Leaver
- (void)dealloc {
#line 100
    farewell = [^{ [self hash], logged++; } copy];
    [super dealloc];
}
@end

// Overrides must not make all callers look alike.
@interface LoggedPart : Part
@end
@implementation LoggedPart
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
- (void)setSpare:(id)part {
    [_spare release];
    _spare = [part retain];
}
- (void)useSpare {
    [_spare hash];
    logged += _spare != nil;
}
- (void)dropAtTheEnd:(id)part {
    logged++;
#line 210
    [part release];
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

static sem_t replaced, used;

static void *replace_part(void *machine) {
    ((Machine *)machine).part = nil;
    sem_post(&replaced);
    sem_wait(&used);
    return NULL;
}

// The unlucky order of a reader and a setter, made certain.
static void read_and_replace(bool side_by_side) {
    Machine *machine = [Machine new];
    id part = [Part new];
    machine.part = part;
    [part release];
    id seen = machine.part;
    pthread_t writer;
    sem_init(&replaced, 0, 0), sem_init(&used, 0, !side_by_side);
    CHECK_EQ(pthread_create(&writer, NULL, replace_part, machine), 0);
    side_by_side ? sem_wait(&replaced) : pthread_join(writer, NULL);
    [seen retain];
    sem_post(&used);
    if (side_by_side) pthread_join(writer, NULL);
    [machine release];
}

static void race(void) { read_and_replace(true); }
static void one_after_the_other(void) { read_and_replace(false); }

static void same_value_again(void) {
    Machine *machine = [Machine new];
    [machine makeSpare];
    [machine setSpare:[machine spare]];
    [machine release];
}

static void uncleared(void) {
    Machine *machine = [Machine new];
    [machine makeSpare];
    [machine scrapSpare];
    [machine useSpare];
    [machine release];
}

static void ignored_init(void) {
    Refusal *refusal = [Refusal alloc];
    (void)[refusal init];
    [refusal hash];
    NO_TAIL_CALL;
}

static void captured_in_dealloc(void) {
    [[Leaver new] release];
    farewell();
}

id NSCopyObject(id original, size_t extra_bytes, void *zone);

static void copy_and_release(bool retains) {
    Machine *machine = [Machine new];
    [machine makeSpare];
#line 450
    Machine *copy = NSCopyObject(machine, 0, NULL);
    if (retains) [[copy spare] retain];
    [copy release];
    [machine release];
}

static void shared_by_copy(void) { copy_and_release(false); }

@protocol Observer
- (void)observeValueForKeyPath:(id)path ofObject:(id)object change:(id)change context:(void *)context;
@end

static void observer(void) {
    id observer = [Part new];
    [observer release];
    [observer observeValueForKeyPath:nil ofObject:nil change:nil context:NULL];
}

// Optimised, each of these releases is a jump, and its function is not on the stack.
OWN_FRAME static void drop_at_the_end(id part) {
    logged++;
#line 500
    [part release];
}

static void tail_calls(void) {
    static void (*volatile drop)(id) = drop_at_the_end;
    Machine *machine = [Machine new];
    id parts[] = {[Part new], [Part new], [Part new]};
    drop_at_the_end(parts[0]);
    [parts[0] hash];
    [machine dropAtTheEnd:parts[1]];
    [parts[1] hash];
#line 600
    drop(parts[2]);
    [parts[2] hash];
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
    copy_and_release(true);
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
    PLAY_IF_NAMED(one_after_the_other);
    PLAY_IF_NAMED(same_value_again);
    PLAY_IF_NAMED(uncleared);
    PLAY_IF_NAMED(ignored_init);
    PLAY_IF_NAMED(captured_in_dealloc);
    PLAY_IF_NAMED(tail_calls);
    PLAY_IF_NAMED(shared_by_copy);
    PLAY_IF_NAMED(observer);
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
    CHECK_LACKS(reports_of("one_after_the_other", 1), "race");
    CHECK_LACKS(reports_of("dangling", 1), "weak");
    CHECK_FINDS(same_value_again, "retain of", "releases the old value before it retains");
    CHECK_FINDS(uncleared, "-[Machine useSpare]", "Machine._spare owned the object");
    CHECK_FINDS(shared_by_copy, "Shared by NSCopyObject", "causes.m:450", "In copyWithZone:");
    CHECK_FINDS(observer, "removeObserver:forKeyPath:");
    CHECK_FINDS(ignored_init, "-[Refusal init]", "Use the result of init");
    CHECK_FINDS(captured_in_dealloc, "Retained during its dealloc", "-[Leaver dealloc] causes.m:100", "captures self");
    CHECK_IN_ORDER(reports_of("tail_calls", 3), "Last released, on thread 1:\n    drop_at_the_end causes.m:500\n",
                   // Older clangs for aarch64 look a method up, and call it through a pointer.
                   test_mode_is("aarch64") && test_mode_is("O2") && __clang_major__ <= 14
                       ? "causes.m:509 (in something that this line calls)\n"
                       : "Last released, on thread 1:\n    -[Machine dropAtTheEnd:] causes.m:210\n",
                   test_mode_is("O2") ? "causes.m:600 (in something that this line calls)\n" : "causes.m:600\n");
    CHECK_FINDS(many_uses, "message -hash", "without owning it", "happened 4 times");
    CHECK_FINDS(endless, "message -hash", "stopping the program");
    CHECK_FINDS(many_stacks, "message -hash", "happened 5000 times");
    CHECK_SILENT(correct);
}
