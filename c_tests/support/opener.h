// Opens a library on another thread.
#pragma once

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <unistd.h>
#include "test.h"

static pthread_t opener;

static void *open_library(void *name) {
    void *library = dlopen(name, RTLD_NOW);
    CHECK_MSG(library, "%s", dlerror());
    return library;
}

static int is_named(struct dl_phdr_info *image, size_t size, void *name) {
    return (void)size, strstr(image->dlpi_name, name) != NULL;
}

// Returns once the dynamic linker lists the library, which it does before relocating it.
static void begin_opening(char *name) {
    CHECK_EQ(pthread_create(&opener, NULL, open_library, name), 0);
    while (!dl_iterate_phdr(is_named, name)) usleep(1000);
}

static void *finish_opening(void) {
    void *library;
    CHECK_EQ(pthread_join(opener, &library), 0);
    return library;
}
