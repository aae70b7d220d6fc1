// _objc_autoreleasePoolPrint lists the thread's pages, boundaries and objects, and changes nothing.
#include "pool_page.h"

static const char *printed(void) {
    Outcome outcome = run_in_child(_objc_autoreleasePoolPrint);
    CHECK_EXITED(outcome, 0);
    CHECK_CONTAINS(outcome.err, "objc[", address_text((void *)pthread_self()));
    return outcome.err;
}

static void print_then_pop(void) {
    _objc_autoreleasePoolPrint();
    CHECK_ALIVE(PAGE_SLOTS + 1);
    objc_autoreleasePoolPop(PLACEHOLDER);
    CHECK_ALIVE(0);
}

int main(void) {
    CHECK_CONTAINS(printed(), "0 releases pending");
    void *outer = objc_autoreleasePoolPush();
    CHECK(strcasestr(printed(), "placeholder"));

    autorelease_probes(PAGE_SLOTS);
    void *inner = objc_autoreleasePoolPush();
    id special = objc_autorelease(new_instance(subclass(probe_class(), "Special")));
    const char *text = printed();
    Page *hot = page_of(inner);
    CHECK_CONTAINS(text, "508 releases pending", address_text(hot), address_text(hot->parent),
                   address_text(inner), address_text(special), "Special");
    CHECK_EQ(occurrences(text, "Probe"), PAGE_SLOTS);
    CHECK(strstr(text, "(full)") < strstr(text, "(hot)"));
    CHECK(strstr(text, "(cold)") < strstr(text, "(hot)"));
    CHECK(occurrences(text, "(full)") == 1 && occurrences(text, "(cold)") == 1);
    CHECK_EQ(occurrences(text, "(hot)"), 1);

    CHECK_EXITED(run_in_child(print_then_pop), 0);
    objc_autoreleasePoolPop(outer);
}
