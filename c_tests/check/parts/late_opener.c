// Opens the runtime by the name that it is given, and uses it.
// uses: nothing
#include <dlfcn.h>
#include <stddef.h>

int main(__attribute__((unused)) int argc, char **argv) {
    void *(*create)(const char *, size_t, void *) = dlsym(dlopen(argv[1], RTLD_NOW), "arcrt_class_create");
    return !create("Used", 16, NULL);
}
