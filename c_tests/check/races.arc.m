// Racing setters, and the ways of doing it right.
// uses: base
// variant: clang-19 abi-2.2
// skip: checked (it sets the checks up itself)
// skip: asan tsan (in instrumented code, clang stores by itself and does not call objc_storeStrong)
#include "parts/gallery.h"
#include <objc/NSObject.h>
#include <pthread.h>

enum { STORES = 10000, THREADS = 2 };

@interface Note : NSObject
@end

@implementation Note
- (id)copyWithZone:(__attribute__((unused)) void *)zone {
    return [Note new];
}
@end

@interface Account : NSObject
@property(nonatomic, strong) id target;
@property(nonatomic, copy) id copied;
@property(atomic, strong) id safe;
@end

@implementation Account
@end

static Account *account;
static void (*store)(void);

static void *work(__attribute__((unused)) void *argument) {
    for (int i = 0; i < STORES / THREADS; i++) store();
    return NULL;
}

static void together(void (*body)(void)) {
    account = [Account new];
    store = body;
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) CHECK_EQ(pthread_create(&threads[i], NULL, work, NULL), 0);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    account = nil;
}

static void set_target(void) { account.target = [Note new]; }
static void set_copied(void) { account.copied = [Note new]; }

static void set_correctly(void) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    account.safe = [Note new];
    @synchronized(account) {
        set_target();
    }
    pthread_mutex_lock(&lock);
    set_copied();
    pthread_mutex_unlock(&lock);
}

static void setter(void) { together(set_target); }
static void copying_setter(void) { together(set_copied); }
static void correct(void) { together(set_correctly); }

int main(int argc, char **argv) {
    PLAY_IF_NAMED(setter);
    PLAY_IF_NAMED(copying_setter);
    PLAY_IF_NAMED(correct);

    CHECK_FINDS(setter, "races: two threads stored to Account._target", "One store", "work races.arc.m:",
                "The other", "work races.arc.m:", "atomic");
    CHECK_FINDS(copying_setter, "Account._copied");
    CHECK_SILENT(correct);
}
