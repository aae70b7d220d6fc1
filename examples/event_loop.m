// A GLib main loop with a pool for each turn: temporaries die before the loop sleeps.
// uses: base
// packages: glib-2.0
#include <arcrt/glib.h>
#include <objc/NSObject.h>
#include <stdio.h>

@interface Reply : NSObject
@property int number;
@end

@implementation Reply
- (void)dealloc {
    printf("  reply %d dies\n", _number);
    [super dealloc];
}
@end

static gboolean tick(gpointer loop) {
    static int ticks;
    Reply *reply = [[Reply new] autorelease];
    reply.number = ++ticks;
    printf("tick %d autoreleases a reply and returns\n", ticks);
    if (ticks == 3) g_main_loop_quit(loop);
    return G_SOURCE_CONTINUE;
}

int main(void) {
    GMainLoop *loop = g_main_loop_new(NULL, FALSE);
    g_timeout_add(10, tick, loop);
    arcrt_glib_run(loop);
    puts("the loop has ended");
    g_main_loop_unref(loop);
}
