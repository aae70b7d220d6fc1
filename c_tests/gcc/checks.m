// The checks on Debian's GNUstep Base, in a program that has no symbols.
// gcc: base
// ldflags: -s
// cflags: -fno-optimize-sibling-calls -fno-ipa-icf
// skip: reference checked valgrind (it runs itself under arcrt-check)
#include "test.h"
#import <Foundation/Foundation.h>
#include <dlfcn.h>
#include <pthread.h>

@interface Page : NSObject {
@public
    NSMutableArray *links;
    id title, author;
}
@property(nonatomic, retain) id author;
@end
@implementation Page
@synthesize author;
- (void)link:(id)page {
    if (!links) links = [NSMutableArray new];
    [links addObject:page];
}
- (void)setTitle:(id)text {
    [text retain];
    [title release];
    title = text;
}
- (void)forget:(id)other { [other release]; }
- (void)hoard:(id)other { [other retain]; }
- (id)lend { return [[self retain] autorelease]; }
+ (id)page { return [[self new] autorelease]; }
- (void)dealloc {
    [links release], [title release], [author release];
    [super dealloc];
}
@end

// Its dealloc keeps one instance for the next alloc.
@interface Recycled : NSObject
@end
@implementation Recycled
static id spare;
+ (id)alloc {
    id object = spare ?: [super alloc];
    spare = nil;
    return object;
}
- (void)dealloc {
    if (spare) [super dealloc];
    else spare = self;
}
@end

@interface Unfinished : NSObject
@end
@implementation Unfinished
- (void)dealloc {
    if (!self) [super dealloc];
}
@end

@interface Agent : NSProxy
@end
@implementation Agent
@end

static void in_pools(void (*body)(void)) {
    for (int i = 0; i < 3; i++) {
        NSAutoreleasePool *pool = [NSAutoreleasePool new];
        body();
        [pool release];
    }
}

static void correct(void) {
    Page *page = [Page page];
    [page link:[Page page]];
    [page setTitle:[NSString stringWithFormat:@"%@", [NSIndexPath indexPathWithIndex:1]]];
    [[[[Agent alloc] autorelease] retain] release];
    [[[[Recycled new] autorelease] retain] release];
    // Base leaks a string here, once, and that is not the program's concern.
    [NSTimeZone defaultTimeZone];
    @try {
        [NSAutoreleasePool new];
        [page link:[Page page]];
        [NSException raise:@"Escape" format:@"leaves a pool open"];
    } @catch (NSException *exception) {
    }
}

static void open_pools(void) {
    for (int i = 0; i < 12; i++) [NSAutoreleasePool new];
    [[Page page] link:[Page page]];
    ((void (*)(const char *))dlsym(RTLD_DEFAULT, "arcrt_write_snapshot"))("pool.heapsnapshot");
    exit(0);
}

static void message_to_dead(void) {
    Page *page = [Page new];
    [[Page page] forget:page];
    [page link:nil];
}

static void dies_in_pool(void) { [[Page page] forget:[Page page]]; }
static void proxy_dies_in_pool(void) { [[Page page] forget:[[Agent alloc] autorelease]]; }
static void extra_retain(void) { [[Page page] hoard:[Page page]]; }
static void unfinished_dealloc(void) { [[Unfinished new] release]; }

static void counted_by_hand(void) {
    NSIncrementExtraRefCount([Page page]);
}

static void cycle(void) {
    Page *home = [Page page], *news = [Page page];
    [home link:news], [news link:home];
}

static void *make_page(void *unused) { return [Page page]; }

static void no_pool(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, make_page, NULL);
    pthread_join(thread, NULL);
}

// It is large enough to be reported at once, since Base 1.31 empties the pools at exit.
static void growing_pool(void) {
    Page *page = [Page page];
    for (int i = 0; i < 1000100; i++) [page lend];
    exit(0);
}

static Page *shared;
static SEL setter;

static void *keep_setting(void *unused) {
    for (int i = 0; i < 3000; i++) {
        id value = [NSObject new];
        [shared performSelector:setter withObject:value];
        [value release];
    }
    return NULL;
}

static void race_in(SEL selector) {
    pthread_t thread;
    shared = [Page new], setter = selector;
    pthread_create(&thread, NULL, keep_setting, NULL);
    keep_setting(NULL);
    pthread_join(thread, NULL);
    exit(0);
}

static void synthesised_race(void) { race_in(@selector(setAuthor:)); }
static void written_race(void) { race_in(@selector(setTitle:)); }

static void growing_cache(void) {
    if (!shared) shared = [Page new];
    [shared link:[Page page]];
}

static const char *checked(const char *scenario, const char *option, bool has_findings) {
    const char *argv[] = {build_path("bin/arcrt-check"), option, "--", test_variable("TEST_PROGRAM"), scenario, NULL};
    Outcome outcome = run_program(argv, NULL);
    CHECK_MSG((outcome.status != 0) == has_findings, "%s: status %d\n%s", scenario, outcome.status, outcome.err);
    return outcome.err;
}

#define FINDS(scenario, ...) CHECK_CONTAINS(checked(#scenario, "--strict", true), __VA_ARGS__)
#define SILENT(scenario) CHECK_LACKS(checked(#scenario, "--strict", false), "objc[")

static void snapshots_have_counts_and_pools(void) {
    const char *heap = build_path("bin/arcrt-heap");
    checked("growing_cache", "--snapshot=cache.heapsnapshot", false);
    CHECK_CONTAINS(run_program((const char *[]){heap, "why", "cache.heapsnapshot", "Page", NULL}, NULL).out,
                   "Page: 4 objects", "Page.links -> GSMutableArray", "+[Page page]");
    CHECK_CONTAINS(run_program((const char *[]){heap, "why", "pool.heapsnapshot", "Page", NULL}, NULL).out,
                   "an autorelease pool");
}

#define PLAY(scenario) \
    if (strcmp(argv[1], #scenario) == 0) in_pools(scenario)

int main(int argc, char **argv) {
    if (argc > 1) {
        PLAY(correct); PLAY(open_pools); PLAY(message_to_dead); PLAY(dies_in_pool);
        PLAY(proxy_dies_in_pool); PLAY(extra_retain); PLAY(counted_by_hand); PLAY(cycle);
        PLAY(unfinished_dealloc); PLAY(no_pool); PLAY(growing_pool); PLAY(synthesised_race);
        PLAY(written_race); PLAY(growing_cache);
        return 0;
    }
    CHECK(unsetenv("LD_PRELOAD") == 0 && chdir(test_path("")) == 0);
    unlink("pool.heapsnapshot");
    SILENT(correct);
    SILENT(open_pools);
    CHECK_LACKS(run_program((const char *[]){build_path("bin/arcrt-check"), "--strict", argv[0], "correct", NULL},
                            (const char *[]){"NSZombieEnabled=YES", NULL}).err, "objc[");
    FINDS(message_to_dead, "link:", "class Page", "Last released", "-[Page forget:]");
    FINDS(dies_in_pool, "class Page", "pool", "-[Page forget:]");
    FINDS(proxy_dies_in_pool, "class Agent", "-[Page forget:]");
    FINDS(extra_retain, "leaks:", "Page", "-[Page hoard:]");
    FINDS(counted_by_hand, "leaks:", "Page", "retain");
    FINDS(cycle, "cycle", "Page.links", "-[Page link:]");
    FINDS(unfinished_dealloc, "Unfinished", "dealloc");
    FINDS(no_pool, "no pool", "+[Page page]");
    FINDS(growing_pool, "keeps growing", "-[Page lend]");
    FINDS(synthesised_race, "two threads stored to Page.author");
    FINDS(written_race, "two threads stored to Page.title");
    snapshots_have_counts_and_pools();
}
