// Preloaded into a document-based AppKit application. Once that has started, it opens, shows and closes
// each document of BENCH_DOCUMENTS, prints what both took, and exits.
//
// The figures are the application's processor time, since the rest is the X server's.
#include "../support/measure.h"
#import <AppKit/AppKit.h>
#include <time.h>

static double milliseconds_used(void) {
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return used.tv_sec * 1e3 + used.tv_nsec / 1e6;
}

static void open_and_close(NSString *path) {
    NSDocumentController *controller = [NSDocumentController sharedDocumentController];
    NSDocument *document = [controller openDocumentWithContentsOfFile:path display:YES];
    require(document != nil, "the document opens");
    for (NSWindow *window in [NSApp windows]) [window displayIfNeeded];
    [document close];
    require([[controller documents] count] == 0, "the document closes");
}

@interface DesktopDriver : NSObject
@end

@implementation DesktopDriver
+ (void)load {
    [[NSNotificationCenter defaultCenter] addObserver:self
                                             selector:@selector(launched:)
                                                 name:NSApplicationDidFinishLaunchingNotification
                                               object:nil];
}

// The application's own observers come first, and then its first turn of the event loop.
+ (void)launched:(NSNotification *)notification {
    [self performSelector:@selector(work) withObject:nil afterDelay:0];
}

+ (void)work {
    double started = milliseconds_used();
    for (NSString *path in [@(getenv("BENCH_DOCUMENTS")) componentsSeparatedByString:@"\n"]) {
        @autoreleasepool {
            open_and_close(path);
        }
    }
    print_cost("start-up of Gorm", "ms of processor time", started, 0);
    print_cost("Gorm opens, draws and closes documents", "ms of processor time",
               milliseconds_used() - started, 0);
    exit(0);
}
@end
