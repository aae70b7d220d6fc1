// A category from a library opened later can override counting, for instances that already exist.
// uses: base
// plugin: parts/counting_category.m
#include "specimen.h"
#include <dlfcn.h>

id volatile holder;

int main(void) {
    PRECISE id object = [Specimen new];
    holder = object;
    holder = nil;

    const int *retains = dlsym(dlopen("libcounting_category.so", RTLD_NOW), "retains");
    CHECK_MSG(retains, "%s", dlerror());
    int before = *retains;
    holder = object;
    CHECK(*retains > before);
    holder = nil;
}
