// Commits each fault that its arguments name.
#include <arcrt.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
    Class class = arcrt_class_create("Odd \"name\" \\N &lt;", 16, NULL);
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "crash") == 0) abort();
        id object = arcrt_new(class);
        if (strcmp(argv[i], "cycle") == 0) objc_setAssociatedObject(object, "key", object, OBJC_ASSOCIATION_RETAIN);
        objc_release(object);
        if (strcmp(argv[i], "zombie") == 0) objc_retain(object);
    }
}
