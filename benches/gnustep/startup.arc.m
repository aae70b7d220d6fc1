// The time from exec to exit of a GNUstep Base program that does next to nothing.
#include "../support/measure.h"
#import <Foundation/Foundation.h>
#include <spawn.h>
#include <sys/wait.h>

extern char **environ;

static void launch(long count) {
    while (count--) {
        char *arguments[] = {"/proc/self/exe", "child", NULL};
        pid_t child;
        int status;
        require(!posix_spawn(&child, arguments[0], NULL, NULL, arguments, environ) &&
                    waitpid(child, &status, 0) == child && status == 0,
                "the program starts and ends well");
    }
}

int main(int count, char **arguments) {
    if (count == 1) {
        print_cost("start-up of a Foundation program", "ms", best_time(launch, 3) / 1e6, 0);
        return 0;
    }
    @autoreleasepool {
        return ![@(arguments[1]) isEqual:@"child"];
    }
}
