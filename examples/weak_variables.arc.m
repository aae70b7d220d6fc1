// The runtime knows where every weak variable is, and writes nil to each when its object dies.
// uses: base
// stderr: weak variables: 2
// stdout: before: first is set, second is set
// stdout: after:  first is nil, second is nil
#include <arcrt.h>
#include <objc/NSObject.h>
#include <stdio.h>

static NSObject *owner;
static NSObject *__weak first, *__weak second;

static void show(const char *when) {
    printf("%-7s first is %s, second is %s\n", when, first ? "set" : "nil", second ? "set" : "nil");
}

int main(void) {
    first = second = owner = [NSObject new];
    arcrt_describe(owner);
    show("before:");
    owner = nil;
    show("after:");
}
