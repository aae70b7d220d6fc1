// A token that is not a living pool of this thread is fatal, before anything is released.
#include "pool_page.h"
#include "racing.h"
#include <dlfcn.h>

static void *token;

static void complain(id self UNUSED) { FAIL("a bad pop released an object"); }

static void pop(void) { objc_autoreleasePoolPop(token); }

static void check_refused(void *bad) {
    token = bad;
    CHECK_FATAL(pop, bad ? address_text(bad) : "0x0", "pool", "objc_autoreleasePoolInvalid");
}

static void pop_under_own_pool(void) {
    objc_autoreleasePoolPush();
    objc_autorelease(new_probe_that(complain, 0));
    pop();
}

static void pop_on_a_bare_thread(void) { on_another_thread(pop); }
static void pop_on_a_busy_thread(void) { on_another_thread(pop_under_own_pool); }

static void pop_with_damaged_magic(void) {
    page_of(token)->magic = 0x5b5b5b5b;
    pop();
}

int main(void) {
    check_refused(PLACEHOLDER);
    check_refused(NULL);
    check_refused(&token);

    use_a_pool();
    void *outer = objc_autoreleasePoolPush();
    id sentry = objc_autorelease(new_probe_that(complain, 0));
    void *middle = objc_autoreleasePoolPush();
    autorelease_probes(2 * PAGE_SLOTS);
    void *on_a_freed_page = objc_autoreleasePoolPush();
    objc_autoreleasePoolPop(middle);

    check_refused(middle);
    check_refused(on_a_freed_page);
    autorelease_probes(1);
    check_refused(middle); // its slot now holds an object
    check_refused((id *)outer + 100);
    check_refused((char *)outer + 1);
    check_refused(&page_of(outer)->parent); // null, like a boundary
    check_refused(NULL);
    check_refused((void *)0x1000); // unmapped
    check_refused(sentry);

    token = outer;
    CHECK_FATAL(pop_on_a_bare_thread, address_text(token), "thread");
    CHECK_FATAL(pop_on_a_busy_thread, address_text(token), "thread");
    CHECK_FATAL(pop_with_damaged_magic, address_text(page_of(token)), "5b5b5b5b", "a1a1a1a1");
    CHECK(dlsym(RTLD_DEFAULT, "objc_autoreleasePoolInvalid"));

    PROBE(sentry)->last_words = NULL;
    objc_autoreleasePoolPop(outer);
    CHECK_ALIVE(0);
}
