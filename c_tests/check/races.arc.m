// Racing setters, and the ways of doing it right.
// uses: base
// variant: clang-19 abi-2.2
// variant: clang-22 abi-2.2
// checks: own
#include "parts/races.h"
#include <objc/NSObject.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

@interface Note : NSObject
@end

@implementation Note
- (id)copyWithZone:(__attribute__((unused)) void *)zone {
    return [Note new];
}
@end

@interface Account : NSObject {
@public
    id _direct;
    atomic_flag _spin;
}
@property(nonatomic, strong) id guarded, swapped, spun;
@property(nonatomic, strong) id target;
@property(nonatomic, copy) id copied;
@property(atomic, strong) id safe;
@end

// Each of these takes its lock inside, where the optimiser may leave the retain and the release outside.
@implementation Account
- (void)setGuarded:(id)value {
    @synchronized(self) {
        _guarded = value;
    }
}
- (void)setSwapped:(id)value {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    __attribute__((objc_precise_lifetime, unused)) id old = _swapped;
    _swapped = value;
    pthread_mutex_unlock(&lock);
}
- (void)setSpun:(id)value {
    while (atomic_flag_test_and_set(&_spin)) sched_yield();
    _spun = value;
    atomic_flag_clear(&_spin);
}
@end

static Account *account;

static void set_in_place(void) { account->_direct = [Note new]; }
static void set_target(void) { account.target = [Note new]; }
static void set_copied(void) { account.copied = [Note new]; }

static void set_correctly(void) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    account.safe = account.guarded = account.swapped = account.spun = [Note new];
    [Account new].target = account;
    @synchronized(account) {
        set_target();
    }
    pthread_mutex_lock(&lock);
    set_copied();
    pthread_mutex_unlock(&lock);
}

static void setter(void) { together(set_target); }
static void assignment(void) { together(set_in_place); }
static void copying_setter(void) { together(set_copied); }
static void correct(void) { together(set_correctly); }

int main(int argc, char **argv) {
    if (argc > 1) account = [Account new];
    PLAY_IF_NAMED(setter);
    PLAY_IF_NAMED(copying_setter);
    PLAY_IF_NAMED(assignment);
    PLAY_IF_NAMED(correct);

    CHECK_RACE(setter, "stored to Account._target", "One store", "work races.h:", "The other", "work races.h:", "atomic");
    CHECK_RACE(assignment, "stored to Account._direct");
    CHECK_FINDS(copying_setter, "Account._copied");
    CHECK_SILENT(correct);
}
