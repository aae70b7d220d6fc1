// Blocks on the stack that are retained, where they had to be copied.
// uses: base
// variant: clang-19 abi-2.2
// checks: own
#include "parts/gallery.h"
#include <objc/NSObject.h>
#include <setjmp.h>
#include <signal.h>

typedef int (^Action)(void);

@interface Button : NSObject {
    Action _action;
}
@end

@implementation Button
- (void)retainAction:(Action)action {
#line 100
    _action = [action retain];
}
- (void)copyAction:(Action)action {
    _action = [action copy];
}
- (int)press {
    return _action() + 1;
}
- (void)dealloc {
    [_action release];
    [super dealloc];
}
@end

OWN_FRAME static void install_here(Button *button, bool copies) {
    int captured = getpid();
    Action action = ^{ return captured; };
    copies ? [button copyAction:action] : [button retainAction:action];
    NO_TAIL_CALL;
}

OWN_FRAME static void fill_stack(void (*then)(Button *, bool), Button *button, bool copies) {
    char bytes[256 << 10];
    memset(bytes, 0x55, sizeof bytes);
    __asm__ volatile("" : : "r"(bytes) : "memory");
    if (then) then(button, copies);
    NO_TAIL_CALL;
}

static Button *button;

// Deep enough that no later call writes over the filling, as with the address of some real code.
OWN_FRAME static void install_further_down(bool copies) {
    char gap[64 << 10];
    install_here(button, copies);
    __asm__ volatile("" : : "r"(gap) : "memory");
}

static void install(bool copies) {
    button = [Button new];
    install_further_down(copies);
    fill_stack(NULL, nil, false);
}

static void crash(void) {
    install(false);
    [button press];
}

static void leave(__attribute__((unused)) int signal) { _exit(FOUND); }

static void crash_with_handler(void) {
    signal(SIGSEGV, leave);
    signal(SIGBUS, leave);
    crash();
}

static void kept(void) { install(false); }

OWN_FRAME static void install_and_return(Button *button, bool copies) {
    install_here(button, copies);
    NO_TAIL_CALL;
}

// The block is far below, so it is still whole. Only the frame around it is seen to have ended.
static void late_release(void) {
    button = [Button new];
    fill_stack(install_and_return, button, false);
    [button release];
}

static void copied(void) {
    install(true);
    [button press];
    [button release];
}

static jmp_buf way_out;

OWN_FRAME static void call_retained(Action action) {
    [action retain];
    if (action()) longjmp(way_out, 1);
    [action release];
}

OWN_FRAME static void lend(int jumps) {
    call_retained(^{ return jumps; });
    NO_TAIL_CALL;
}

static void borrowed(void) {
    lend(false);
    if (!setjmp(way_out)) lend(true);
    lend(false);
    if (!setjmp(way_out)) lend(true);
    fill_stack(NULL, nil, false);
}

static void other_crash(void) {
    borrowed();
    *(volatile int *)8 = 0;
}

int main(int argc, char **argv) {
    PLAY_IF_NAMED(crash);
    PLAY_IF_NAMED(crash_with_handler);
    PLAY_IF_NAMED(kept);
    PLAY_IF_NAMED(late_release);
    PLAY_IF_NAMED(copied);
    PLAY_IF_NAMED(borrowed);
    PLAY_IF_NAMED(other_crash);

    Outcome crashed = run_self("crash", "ARCRT_CHECK=all", NULL);
    CHECK_IN_ORDER(crashed.err, "zombies: a block on the stack was retained, and outlived its frame",
                   "-[Button retainAction:] stack_blocks.m:100", "Button._action", "Block_copy");
    CHECK(crashed.signal == SIGSEGV || crashed.signal == SIGBUS);
    CHECK_FINDS(crash_with_handler, "outlived its frame");
    CHECK_IN_ORDER(strict_reports_of("ARCRT_CHECK=all", "kept", 1), "zombies (warning)", "Button._action");
    CHECK_FINDS(late_release, "zombies: a block on the stack", "Released", "-[Button dealloc]");
    strict_reports_of("ARCRT_CHECK=all", "copied", 0);
    strict_reports_of("ARCRT_CHECK=all", "borrowed", 0);
    CHECK_LACKS(run_self("other_crash", "ARCRT_CHECK=zombies", NULL).err, "objc[");
}
