// Racing setters that are written by hand, and the ways of doing it right.
// uses: base
// variant: clang-22 abi-2.2
// checks: own
#include "parts/races.h"
#include <objc/NSObject.h>

@interface Note : NSObject
@end
@implementation Note
@end

@interface Account : NSObject {
    id _note;
}
@end

@implementation Account
- (void)releaseFirst:(id)note {
    [_note release];
    _note = [note retain];
}
- (void)retainFirst:(id)note {
    [note retain];
    [_note release];
    _note = note;
}
- (void)releaseLast:(id)note {
    id old = _note;
    _note = [note retain];
    [old release];
}
- (void)swapUnderLock:(id)note {
    id old;
    [note retain];
    @synchronized(self) {
        old = _note;
        _note = note;
    }
    [old release];
}
- (void)swapAtomically:(id)note {
    [(id)__atomic_exchange_n((void **)&_note, (void *)[note retain], __ATOMIC_ACQ_REL) release];
}
- (void)dealloc {
    [_note release];
    [super dealloc];
}
@end

static Account *account;

#define SCENARIO(name, statement)      \
    static void name##_once(void) {    \
        id note = [Note new];          \
        statement;                     \
        [note release];                \
    }                                  \
    static void name(void) { together(name##_once); }

SCENARIO(release_first, [account releaseFirst:note])
SCENARIO(retain_first, [account retainFirst:note])
SCENARIO(release_last, [account releaseLast:note])
SCENARIO(locked, @synchronized(account) { [account releaseFirst:note]; })
SCENARIO(swapped_under_lock, [account swapUnderLock:note])
SCENARIO(swapped_atomically, [account swapAtomically:note])
SCENARIO(separate_objects, Account *own = [Account new]; [own releaseFirst:note]; [own release])

int main(int argc, char **argv) {
    if (argc > 1) account = [Account new];
    PLAY_IF_NAMED(release_first);
    PLAY_IF_NAMED(retain_first);
    PLAY_IF_NAMED(release_last);
    PLAY_IF_NAMED(locked);
    PLAY_IF_NAMED(swapped_under_lock);
    PLAY_IF_NAMED(swapped_atomically);
    PLAY_IF_NAMED(separate_objects);

    CHECK_RACE(release_first, "stored to Account._note", "-[Account releaseFirst:]");
    CHECK_RACE(retain_first, "stored to Account._note", "-[Account retainFirst:]");
    CHECK_RACE(release_last, "stored to Account._note", "-[Account releaseLast:]");
    CHECK_SILENT(locked);
    CHECK_SILENT(swapped_under_lock);
    CHECK_SILENT(swapped_atomically);
    CHECK_SILENT(separate_objects);
}
