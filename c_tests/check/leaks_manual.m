// Lost and half-dead objects without ARC, and the many ways in which an object is rightly alive.
// uses: base
// variant: clang-19 abi-2.2
// checks: own
#include "parts/leaks.h"
#include "parts/vectors.h"
#include <arcrt.h>
#include <objc/NSObject.h>
#include <objc/runtime.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/mman.h>

static id current;
static sem_t is_holding;

@interface Item : NSObject {
  @public
    id _held, _delegate, _parent, *_table;
}
@property(retain) id child;
@property(assign) id owner;
@end

@implementation Item
+ (id)item {
    id item = GUILTY([[Item alloc] init]);
    NO_TAIL_CALL;
    return item;
}
- (void)setHeld:(id)object {
    [_held release];
    _held = GUILTY([object retain]);
    NO_TAIL_CALL;
}
- (void)setDelegate:(id)object {
    _delegate = object;
}
- (void)remember:(id)object {
    _table = calloc(4, sizeof(id));
    _table[2] = GUILTY([object retain]);
}
- (void)makeCurrent:(id)object {
    current = [object retain];
}
- (void)waitForParent {
    id parent = [_parent retain];
    sem_post(&is_holding);
    while (pause()) [parent hash];
    [parent release];
}
- (void)adoptPart {
    Item *part = [[Item new] autorelease];
    self.child = part;
    [part keepLoosely:self];
    [self release];
    NO_TAIL_CALL;
}
- (void)keepLoosely:(id)object {
    _parent = [object retain];
}
- (void)dealloc {
    [_held release];
    [_child release];
    [super dealloc];
}
@end

// Its dealloc forgets its property.
@interface Careless : NSObject
@property(retain) id item;
@end
@implementation Careless
@end

static id spares;
static bool keeps_spares;

@interface Recycled : NSObject {
    id _nextSpare;
}
@end

@implementation Recycled
- (void)dealloc {
    if (keeps_spares) _nextSpare = spares, spares = self;
    if (getpid() == 0) [super dealloc];
}
@end

// What Foundation makes of a dead object under NSZombieEnabled.
@interface NSZombie : NSObject
@end
@implementation NSZombie
@end

OWN_FRAME static void zombies(void) {
    Item *freed_directly = [Item new];
    id released = [Recycled new];
    freed_directly.child = [[Item new] autorelease];
    arcrt_expect_dealloc(freed_directly);
    [released release];
    object_setClass(freed_directly, [NSZombie class]);
    object_setClass(released, [NSZombie class]);
}

OWN_FRAME static void use(id object) {
    for (int i = 0; i < 500; i++) [[object retain] release], [[object retain] autorelease];
}

static Item *family(void) {
    Item *parent = [[Item new] autorelease], *child = [[Item new] autorelease];
    parent.child = child;
    child->_parent = parent;
    return parent;
}

static void busy_cycle(void) {
    Item *parent = family();
    use(parent);
    [parent.child setHeld:parent];
    use(parent), use(parent.child);
}

static void cycle_with_a_stale_global(void) {
    static volatile id last;
    Item *item = last = [[Item new] autorelease];
    [item setHeld:last];
}

static void cycle_through_malloc(void) {
    Item *item = [[Item new] autorelease];
    [item remember:item];
}

static void missing_autorelease(void) {
    for (int i = 0; i < 30; i++) use([Item item]);
}

OWN_FRAME static void extra_retain(void) {
    Item *parent = family();
    use(parent);
    GUILTY([parent retain]);
    use(parent);
}

OWN_FRAME static void extra_retain_in_a_cycle(void) {
    Item *parent = family();
    [parent.child setHeld:parent];
    GUILTY([parent.child retain]);
    NO_TAIL_CALL;
}

OWN_FRAME static void forgotten_in_dealloc(void) {
    Careless *holder = [[Careless new] autorelease];
    GUILTY(holder.item = [[Item new] autorelease]);
    NO_TAIL_CALL;
}

OWN_FRAME static void behind_pointers_that_do_not_own(void) {
    Item *holder = current = [Item new], *lost = GUILTY([Item new]);
    holder.owner = lost;
    [holder setDelegate:lost];
    objc_setAssociatedObject(holder, &current, lost, OBJC_ASSOCIATION_ASSIGN);
}

OWN_FRAME static void behind_freed_memory(void) {
    static id *volatile dangling;
    dangling = calloc(8, sizeof(id));
    ((volatile id *)dangling)[5] = GUILTY([Item new]);
    free(dangling);
}

// Freeing the block would not release the object.
OWN_FRAME static void behind_a_lost_block(void) {
    volatile id *block = GUILTY(malloc(sizeof(id)));
    *block = GUILTY([Item new]);
}

static void *lose_one(void *unused) {
    volatile id frame[64] = {[20] = GUILTY([Item new])};
    return frame[0] ?: unused;
}

static void on_the_stack_of_an_ended_thread(void) {
    pthread_t thread;
    CHECK_EQ(pthread_create(&thread, NULL, lose_one, NULL), 0);
    pthread_join(thread, NULL);
}

OWN_FRAME static void half_dead(void) {
    for (int i = 0; i < 3; i++) GUILTY([[Recycled new] release]);
    NO_TAIL_CALL;
}

static pthread_key_t key;
static _Thread_local volatile id thread_local;

static void *hold_in_every_way(void *object) {
    volatile id on_stack = [Item new];
    thread_local = [Item new];
    pthread_setspecific(key, [Item new]);
    @autoreleasepool {
        [[Item new] autorelease];
        sem_post(&is_holding);
        while (pause()) [on_stack hash];
    }
    return object;
}

// With the optimiser on, its only pointer is in a register.
static void *spin(void *unused) {
    id item = [Item new];
    sem_post(&is_holding);
    for (;;) __asm__ volatile("" : "+r"(item));
    return unused;
}

OWN_FRAME static uintptr_t disguised_item(void) {
    return DISGUISED([Item new]);
}

static void *spin_on_a_vector(void *unused) {
    sem_post(&is_holding);
    spin_with_only_a_vector(disguised_item());
    return unused;
}

static void *call_back(void *child) {
    [(Item *)child waitForParent];
    return NULL;
}

static void *churn(void *unused) {
    sem_post(&is_holding);
    for (;;) @autoreleasepool { family(); }
    return unused;
}

static void start_thread(void *(*body)(void *), void *argument) {
    pthread_t thread;
    CHECK_EQ(pthread_create(&thread, NULL, body, argument), 0);
    sem_wait(&is_holding);
}

static void held_by_threads(void) {
    pthread_key_create(&key, NULL);
    start_thread(hold_in_every_way, [Item new]);
    start_thread(call_back, family().child);
    start_thread(spin, NULL);
    start_thread(churn, NULL);
    start_thread(spin_on_a_vector, NULL);
    await_vector();
}

static void held_by_memory(void) {
    static id **volatile nested, *volatile large, *volatile mapped, *volatile shared, *volatile inside;
    static volatile id in_array[100];
    nested = calloc(2, sizeof(id *)), large = malloc(1 << 20), inside = (id *)calloc(9, sizeof(id)) + 3;
    mapped = mmap(NULL, 1 << 24, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    shared = mmap(NULL, 1 << 16, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    (nested[1] = malloc(64))[3] = [Item new];
    large[9999] = [Item new], mapped[99999] = [Item new], shared[7] = [Item new], inside[-2] = [Item new];
    CHECK_EQ(mprotect(mapped, 1 << 24, PROT_READ), 0);
    in_array[50] = thread_local = [Item new];
    pthread_key_create(&key, NULL);
    pthread_setspecific(key, [Item new]);
    objc_setAssociatedObject([Item class], &key, [[Item new] autorelease], OBJC_ASSOCIATION_RETAIN);

    int events = epoll_create1(0), ends[2];
    CHECK_EQ(pipe(ends), 0);
    CHECK_EQ(epoll_ctl(events, EPOLL_CTL_ADD, ends[0], &(struct epoll_event){EPOLLIN, {[Item new]}}), 0);
}

static void look_alikes(void) {
    Item *parent = family();
    [parent.child makeCurrent:parent];
    CHECK_PTR_EQ(current, parent);

    // Its part's retain is made up for, and a global that is no method's business owns it.
    static Item *volatile window;
    window = [Item new];
    [window adoptPart];

    keeps_spares = true;
    for (int i = 0; i < 3; i++) [[Recycled new] release];
}

OWN_FRAME static void exit_from_within(void) {
    [[Item new] hash];
    exit(0);
}

int main(int argc, char **argv) {
    sem_init(&is_holding, 0, 0);
    @autoreleasepool {
        PLAY_IF_NAMED(busy_cycle);
        PLAY_IF_NAMED(cycle_with_a_stale_global);
        PLAY_IF_NAMED(cycle_through_malloc);
        PLAY_IF_NAMED(missing_autorelease);
        PLAY_IF_NAMED(extra_retain);
        PLAY_IF_NAMED(extra_retain_in_a_cycle);
        PLAY_IF_NAMED(forgotten_in_dealloc);
        PLAY_IF_NAMED(behind_pointers_that_do_not_own);
        PLAY_IF_NAMED(behind_freed_memory);
        PLAY_IF_NAMED(behind_a_lost_block);
        PLAY_IF_NAMED(on_the_stack_of_an_ended_thread);
        PLAY_IF_NAMED(half_dead);
        PLAY_IF_NAMED(held_by_threads);
        PLAY_IF_NAMED(held_by_memory);
        PLAY_IF_NAMED(look_alikes);
        PLAY_IF_NAMED(zombies);
        PLAY_IF_NAMED(exit_from_within);
    }
    CHECK_SILENT(held_by_threads);
    CHECK_SILENT(held_by_memory);
    CHECK_SILENT(look_alikes);
    CHECK_SILENT(zombies);
    CHECK_SILENT(exit_from_within);
    CHECK_ERROR(busy_cycle, ": Item._child -> Item._held -> Item");
    CHECK_WARNING(cycle_with_a_stale_global, ": Item._held -> Item", "It is not proven");

    CHECK_ERROR(cycle_through_malloc, ": Item._table -> Item");
    CHECK_WARNING(missing_autorelease, "an object of class Item was never released", "happened 30 times");
    CHECK_WARNING(extra_retain, "nothing owns it, at extra_retain leaks_manual.m:", "It keeps 1 more object alive.");
    CHECK_CONTAINS(leaks_of("extra_retain_in_a_cycle", 0, 2), "only leaked objects own it");
    CHECK_WARNING(forgotten_in_dealloc, "an object of class Item was never released");
    CHECK_WARNING(behind_pointers_that_do_not_own, "was never released");
    CHECK_WARNING(behind_freed_memory, "was never released");
    CHECK_CONTAINS(leaks_of("behind_a_lost_block", 0, 2), "was never released", "was never freed");
    CHECK_WARNING(on_the_stack_of_an_ended_thread, "was never released");
    CHECK_WARNING(half_dead, "the dealloc of an object of class Recycled returned without freeing it", "happened 3 times");
    CHECK_EXITED(run_self("extra_retain", "ARCRT_CHECK=leaks", "ARCRT_CHECK_STRICT=YES", NULL), FOUND);
}
