// OBJC_DEBUG_MISSING_POOLS, OBJC_DEBUG_POOL_ALLOCATION and OBJC_PRINT_POOL_HIGHWATER.
// skip: checked (it autoreleases with no pool on purpose)
#include "pool_page.h"
#include "racing.h"
#include "scenarios.h"
#include <dlfcn.h>

static id strays[3];

static void autorelease_strays(void) {
    Class stray = subclass(probe_class(), "Stray");
    objc_autorelease(strays[0] = new_instance(stray));
    use_a_pool();
    objc_autorelease(strays[1] = new_instance(stray));
    objc_autoreleaseReturnValue(strays[2] = new_instance(stray));
    use_a_pool();
    fprintf(stderr, "%s\n%s\n", address_text(strays[0]), address_text((void *)pthread_self()));
}

static void without_a_pool(void) {
    on_another_thread(autorelease_strays);
    fprintf(stderr, "%ld leaked\n", objects_alive());
}

static void missing_pools(void) {
    const char *text = reports_of("without_a_pool", "OBJC_DEBUG_MISSING_POOLS=YES");
    CHECK_CONTAINS(text, "objc[", "leak", "objc_autoreleaseNoPool", "\n3 leaked");
    CHECK_EQ(occurrences(text, "Stray"), 3);
    CHECK_LACKS(text, "Probe");
    char object[24], thread[24];
    CHECK_EQ(sscanf(strstr(text, "\n0x"), "%23s %23s", object, thread), 2);
    CHECK(occurrences(text, object) > 1 && occurrences(text, thread) > 1);
    CHECK(dlsym(RTLD_DEFAULT, "objc_autoreleaseNoPool"));

    CHECK_CONTAINS(fatal_reports_of("without_a_pool", "OBJC_DEBUG_MISSING_POOLS=fatal"), "Stray");
    text = reports_of("without_a_pool", "OBJC_DEBUG_MISSING_POOLS=NO");
    CHECK_CONTAINS(text, "\n0 leaked");
    CHECK_LACKS(text, "objc[");
}

static void a_page_for_each_pool(void) {
    for (int round = 0; round < 2; round++) {
        void *outer = objc_autoreleasePoolPush();
        CHECK(outer != PLACEHOLDER);
        autorelease_probes(2);
        for (int skips_a_pop = 0; skips_a_pop < 2; skips_a_pop++) {
            void *inner = objc_autoreleasePoolPush();
            CHECK_PTR_EQ(inner, page_of(outer)->child->slots);
            autorelease_probes(PAGE_SLOTS + 1);
            if (skips_a_pop) objc_autoreleasePoolPush();
            objc_autoreleasePoolPop(inner);
            CHECK(!page_of(outer)->child);
            CHECK_ALIVE(2);
        }
        objc_autoreleasePoolPop(outer);
        CHECK_ALIVE(0);
    }
}

// Without the option, the first slot of the first page may be popped again.
static void pop_twice(void) {
    use_a_pool();
    void *pool = objc_autoreleasePoolPush();
    objc_autoreleasePoolPop(pool);
    objc_autoreleasePoolPop(pool);
}

static void rise_and_fall(void) {
    const long heights[] = {100, 400, 500, 50, 2000, 2000};
    for (size_t i = 0; i < sizeof heights / sizeof *heights; i++) {
        void *pool = objc_autoreleasePoolPush();
        autorelease_probes(heights[i]);
        objc_autoreleasePoolPop(pool);
    }
}

static void never_popped(void) {
    objc_autoreleasePoolPush();
    autorelease_probes(40 * PAGE_SLOTS);
}

static void high_water(void) {
    CHECK_EQ(occurrences(reports_of("never_popped", "OBJC_PRINT_POOL_HIGHWATER=YES"), "mark"), 2);
    const char *text = reports_of("rise_and_fall", "OBJC_PRINT_POOL_HIGHWATER=YES");
    CHECK_CONTAINS(text, "objc[", "401", "thread");
    CHECK_EQ(occurrences(text, "high-water mark") + occurrences(text, "high water mark"), 2);
    CHECK_STR_EQ(reports_of("rise_and_fall", "OBJC_PRINT_POOL_HIGHWATER=NO"), "");
}

int main(int count UNUSED, char **arguments) {
    PLAY_SCENARIO(arguments, without_a_pool);
    PLAY_SCENARIO(arguments, a_page_for_each_pool);
    PLAY_SCENARIO(arguments, pop_twice);
    PLAY_SCENARIO(arguments, rise_and_fall);
    PLAY_SCENARIO(arguments, never_popped);
    missing_pools();
    CHECK_STR_EQ(reports_of("a_page_for_each_pool", "OBJC_DEBUG_POOL_ALLOCATION=YES"), "");
    CHECK_CONTAINS(fatal_reports_of("pop_twice", "OBJC_DEBUG_POOL_ALLOCATION=YES"), "pool");
    high_water();
}
