// What a snapshot of a real process holds, through each way of asking for one.
// uses: base
// cflags: -g
// checks: own
// skip: qemu (it starts programs of the host)
#include "parts/snapshots.h"

#include <arcrt.h>
#include <locale.h>
#include <arcrt/Base.h>
#include <objc/runtime.h>

@interface Session : NSObject {
@public
    Session *_next;
    void *_buffer;
}
@end

@implementation Session
- (void)dealloc {
    free(_buffer);
}
@end

@interface Registry : NSObject {
@public
    Session *_newest;
    __weak Session *_favourite;
    __strong id *_slots;
    id (^_handler)(void);
    NSString *_password;
}
@end

@implementation Registry
@end

#define PLAIN_CLASS(name) \
    @interface name : NSObject @end @implementation name @end
PLAIN_CLASS(Slotted)
PLAIN_CLASS(Captured)
PLAIN_CLASS(Attached)
PLAIN_CLASS(Pooled)

Registry *sharedRegistry;
char attachmentKey;

__attribute__((noinline)) static void add_sessions(int count) {
    while (count--) {
        Session *session = [Session new];
        session->_buffer = calloc(1, 10000);
        session->_next = sharedRegistry->_newest;
        sharedRegistry->_favourite = sharedRegistry->_newest = session;
    }
}

__attribute__((noinline)) static void drop_sessions(int count) {
    while (count--) sharedRegistry->_newest = sharedRegistry->_newest->_next;
}

__attribute__((noinline)) static void fill_registry(void) {
    sharedRegistry = [Registry new];
    add_sessions(2000);
    sharedRegistry->_slots = (__strong id *)calloc(3, sizeof(id));
    for (int i = 0; i < 3; i++) sharedRegistry->_slots[i] = [Slotted new];
    Captured *captured = [Captured new];
    sharedRegistry->_handler = ^{ return (id)captured; };
    objc_setAssociatedObject(sharedRegistry, &attachmentKey, [Attached new], OBJC_ASSOCIATION_RETAIN);
    sharedRegistry->_password = [NSString stringWithFormat:@"correct horse %s staple", "battery"];
}

static void writes_from_code(void) {
    @autoreleasepool {
        fill_registry();
    }
    @autoreleasepool {
        // Through a pointer, or the optimiser would release it at once.
        void *(*volatile autorelease)(void *) = (void *(*)(void *))objc_autorelease;
        autorelease((__bridge_retained void *)[Pooled new]);
        CHECK(arcrt_write_snapshot("old"));
    }
    // With no quarantine, the new sessions take the addresses of the old.
    drop_sessions(7);
    add_sessions(10);
    CHECK(arcrt_write_snapshot("new"));
}

static void names_holders_and_sizes(const char *checks) {
    CHECK_EXITED(run_self("writes_from_code", checks, "ARCRT_CHECK_QUARANTINE=0", NULL), 0);
    CHECK_CONTAINS(heap("why old Session"), "Session: 2,000 objects in 20.", "repeats Session._next",
                   "  sharedRegistry -> Registry._newest -> Session (2,000)\n", "2,000  add_sessions snapshots.arc.m:");
    CHECK_CONTAINS(heap("why old Slotted"), "sharedRegistry -> Registry._slots[] -> Slotted (3)");
    CHECK_CONTAINS(heap("why old Captured"), "sharedRegistry -> Registry._handler -> ", " -> Captured (1)");
    CHECK_CONTAINS(heap("why old Attached"), "Registry.(associated attachmentKey) -> Attached (1)");
    CHECK_CONTAINS(heap("why old Pooled"), "pool", " -> Pooled (1)");
    CHECK_CONTAINS(heap("top new --filter session"), " 2,010      7  Session\n");
    CHECK_CONTAINS(heap("diff old new"), "10 objects", " 7  Session\n", "made at add_sessions", "held by Registry._newest");
    CHECK_CONTAINS(heap("stacks new --weight count"), "fill_registry;add_sessions;", "Session 1993\n");
    CHECK_EXITED(shell("grep -q horse old"), 1);
}

static void is_taken_from_outside(void) {
    fill_registry();
    CHECK_EXITED(shell("arcrt-heap take $PPID plain && arcrt-heap take --contents $PPID full"), 0);
    CHECK_EXITED(shell("grep -q horse full && ! grep -q horse plain"), 0);
}

static void cannot_write(void) {
    fill_registry();
    // With a locale, strerror calls malloc, which the copy that writes must not.
    CHECK(setlocale(LC_ALL, "C.UTF-8"));
    CHECK(!arcrt_write_snapshot("/dev/full"));
    CHECK(!arcrt_write_snapshot("missing/file"));
    CHECK(!arcrt_write_snapshot(NULL));
}

static void leaves_a_child(void) {
    @autoreleasepool {
        fill_registry();
    }
    CHECK(chdir("/") == 0);
    if (fork() == 0) {
        add_sessions(1);
        exit(0);
    }
    wait(NULL);
}

static void writes_each_process_at_exit(void) {
    Outcome outcome = shell("arcrt-check --snapshot end.heapsnapshot --snapshot-contents -- \"$TEST_PROGRAM\" leaves_a_child");
    CHECK_EXITED(outcome, 0);
    CHECK_CONTAINS(heap("why end.heapsnapshot Session"), "Session (2,000)", "Retains that no release has matched:\n");
    CHECK_CONTAINS(heap("why end.[0-9]*.heapsnapshot Session"), "Session (2,001)");
    CHECK_EXITED(shell("grep -q 'correct horse battery staple' end.heapsnapshot"), 0);

    outcome = shell("arcrt-check --snapshot missing/file -- echo ran");
    CHECK_EXITED(outcome, 125);
    CHECK_STR_EQ(outcome.out, "");
    outcome = shell("arcrt-check --snapshot none -- true");
    CHECK_EXITED(outcome, 125);
    CHECK_CONTAINS(outcome.err, "no snapshot");
}

int main(__attribute__((unused)) int count, char **arguments) {
    PLAY_SCENARIO(arguments, writes_from_code);
    PLAY_SCENARIO(arguments, is_taken_from_outside);
    PLAY_SCENARIO(arguments, cannot_write);
    PLAY_SCENARIO(arguments, leaves_a_child);
    enter_scratch_folder();
    names_holders_and_sizes("ARCRT_CHECK=heap");
    names_holders_and_sizes("ARCRT_CHECK=all");
    writes_each_process_at_exit();
    CHECK_EXITED(run_self("is_taken_from_outside", "ARCRT_CHECK=heap", NULL), 0);
    CHECK_CONTAINS(reports_of("cannot_write", "ARCRT_CHECK=heap"), "/dev/full: No space left", "missing/file: No such file");
    CHECK_CONTAINS(reports_of("cannot_write", "ARCRT_CHECK="), "ARCRT_CHECK=heap");
}
