// arcrt.h: a class from a name, a size and a destructor.
#include "probe.h"
#include <arcrt.h>

typedef struct {
    Class isa;
    id next;
    char name;
} Link;

static char key;

static void destroy_link(id self) {
    mark(((Link *)self)->name);
    objc_storeStrong(&((Link *)self)->next, nil);
}

static id new_link(Class cls, char name, id next) {
    Link *link = (Link *)arcrt_new(cls);
    CHECK(!link->next && !link->name);
    link->name = name;
    link->next = next;
    return (id)link;
}

static const char *bad_name;
static size_t bad_size;

static void create_bad_class(void) { CHECK(!arcrt_class_create(bad_name, bad_size, NULL)); }

static void check_refused(const char *name, size_t size, const char *cause) {
    bad_name = name;
    bad_size = size;
    Outcome outcome = run_in_child(create_bad_class);
    CHECK_EXITED(outcome, 0);
    CHECK_CONTAINS(outcome.err, "objc[", cause);
}

int main(void) {
    char name[] = "Link";
    Class cls = arcrt_class_create(name, sizeof(Link), destroy_link);
    name[0] = 'M';
    CHECK_STR_EQ(class_getName(cls), "Link");
    CHECK_PTR_EQ(objc_getClass("Link"), cls);
    CHECK_EQ(class_getInstanceSize(cls), sizeof(Link));

    void *pool = objc_autoreleasePoolPush();
    id head = objc_autorelease(new_link(cls, 'a', new_link(cls, 'b', nil))), weak;
    CHECK_PTR_EQ(object_getClass(head), cls);
    objc_initWeak(&weak, head);
    hand_to(head, &key, new_named('v'));
    CHECK_PTR_EQ(weak_target(&weak), head);
    objc_autoreleasePoolPop(pool);
    CHECK_TRAIL("abv");
    CHECK(!weak);

    objc_initWeak(&weak, arcrt_new(arcrt_class_create("Bare", sizeof(Class), NULL)));
    objc_release(weak);
    CHECK(!weak);

    check_refused("Link", sizeof(Link), "Link");
    check_refused(NULL, sizeof(Link), "name");
    check_refused("Small", sizeof(Class) - 1, "size");
    check_refused("Huge", SIZE_MAX, "size");
    CHECK_ALIVE(0);
}
