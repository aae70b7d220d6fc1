// Protocols made at run time.
// stderr: protocol_addMethodDescription: protocol Store is already registered
// stderr: protocol_addProtocol: protocol Store is already registered
// stderr: protocol_addProperty: protocol Store is already registered
// stderr: objc_registerProtocol: another protocol is already named Store
// stderr: protocol_addProtocol: protocol Hen cannot adopt Egg until that is registered
// stderr: protocol_addProtocol: protocol Hen cannot adopt Hen until that is registered
#include "test.h"
#include <objc/runtime.h>
#include <pthread.h>

static bool is_listed(Protocol *protocol) {
    unsigned count, matches = 0;
    Protocol **list = objc_copyProtocolList(&count);
    for (unsigned i = 0; i < count; i++) matches += list[i] == protocol;
    CHECK(matches <= 1 && (!list || !list[count]));
    free(list);
    return matches;
}

static void building(void) {
    Protocol *base = objc_allocateProtocol("Base"), *late = objc_allocateProtocol("Late");
    objc_registerProtocol(base);
    objc_registerProtocol(late);

    char name[] = "Store", types[] = "v24@0:8@16";
    Protocol *store = objc_allocateProtocol(name), *rival = objc_allocateProtocol(name);
    SEL put = sel_registerName("put:"), clear = sel_registerName("clear");
    objc_property_attribute_t attributes[] = {{"T", "i"}, {"R", ""}};
    protocol_addMethodDescription(store, put, types, YES, YES);
    protocol_addProtocol(store, base);
    protocol_addProperty(store, "size", attributes, 2, NO, NO);
    name[0] = types[0] = '?';
    CHECK(!objc_getProtocol("Store") && !is_listed(store));

    objc_registerProtocol(store);
    CHECK(objc_getProtocol("Store") == store && is_listed(store));
    CHECK(!objc_allocateProtocol("Store") && !objc_allocateProtocol(NULL));
    CHECK_STR_EQ(protocol_getName(store), "Store");
    CHECK_STR_EQ(object_getClassName((id)store), "Protocol");
    CHECK_STR_EQ(protocol_getMethodDescription(store, put, YES, YES).types, "v24@0:8@16");
    CHECK_STR_EQ(property_getAttributes(protocol_getProperty(store, "size", NO, NO)), "Ti,R");
    CHECK(protocol_conformsToProtocol(store, base));

    protocol_addMethodDescription(store, clear, "v@:", YES, YES);
    protocol_addProtocol(store, late);
    protocol_addProperty(store, "late", attributes, 2, YES, YES);
    objc_registerProtocol(rival);
    CHECK(!protocol_getMethodDescription(store, clear, YES, YES).name);
    CHECK(!protocol_conformsToProtocol(store, late) && !protocol_getProperty(store, "late", 1, 1));
    CHECK(objc_getProtocol("Store") == store && protocol_isEqual(store, rival));
}

static void only_registered_ones_are_adopted(void) {
    Protocol *hen = objc_allocateProtocol("Hen"), *egg = objc_allocateProtocol("Egg");
    protocol_addProtocol(hen, egg);
    protocol_addProtocol(hen, hen);
    CHECK(!protocol_copyProtocolList(hen, NULL));
    objc_registerProtocol(egg);
    protocol_addProtocol(hen, egg);
    CHECK(protocol_conformsToProtocol(hen, egg));
}

static Class registered_class(Class superclass, const char *name) {
    Class class = objc_allocateClassPair(superclass, name, 0);
    objc_registerClassPair(class);
    return class;
}

static void conformance_follows_every_change(void) {
    Class top = registered_class(Nil, "Top"), other = registered_class(Nil, "Other");
    Class leaf = registered_class(top, "Leaf");
    Protocol *open = objc_allocateProtocol("Open"), *base = objc_getProtocol("Base");
    CHECK(!class_conformsToProtocol(leaf, open));
    class_addProtocol(top, open);
    CHECK(class_conformsToProtocol(leaf, open) && !class_conformsToProtocol(leaf, base));
    protocol_addProtocol(open, base);
    CHECK(class_conformsToProtocol(leaf, base));
    class_setSuperclass(leaf, other);
    CHECK(!class_conformsToProtocol(leaf, base));
}

static Protocol *numbered(const char *prefix, int number, Protocol *first, Protocol *second) {
    char name[32];
    snprintf(name, sizeof name, "%s%d", prefix, number);
    Protocol *protocol = objc_allocateProtocol(name);
    protocol_addProtocol(protocol, first);
    protocol_addProtocol(protocol, second);
    objc_registerProtocol(protocol);
    return protocol;
}

// There are 2^20000 paths from the top of this ladder to its foot.
static void a_deep_ladder(void) {
    Protocol *foot = numbered("Foot", 0, NULL, NULL), *left = foot, *right = foot;
    for (int rung = 0; rung < 20000; rung++) {
        Protocol *next = numbered("Left", rung, left, right);
        right = numbered("Right", rung, left, right);
        left = next;
    }
    CHECK(protocol_conformsToProtocol(left, foot));
    CHECK(!protocol_conformsToProtocol(left, objc_getProtocol("Store")));
}

enum { THREADS = 4, SHARED = 200 };
static Class adopter;
static Protocol *shared[SHARED];
static _Atomic int added;

static void *adopt_all(void *unused) {
    for (int i = 0; i < SHARED; i++) {
        added += class_addProtocol(adopter, shared[i]);
        CHECK(class_conformsToProtocol(adopter, shared[i]));
    }
    return unused;
}

static void racing_threads_add_each_once(void) {
    adopter = objc_allocateClassPair(Nil, "Adopter", 0);
    objc_registerClassPair(adopter);
    for (int i = 0; i < SHARED; i++) shared[i] = numbered("Shared", i, NULL, NULL);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, adopt_all, NULL);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    unsigned count;
    free(class_copyProtocolList(adopter, &count));
    CHECK(count == SHARED && added == SHARED);
    objc_disposeClassPair(adopter);
}

int main(void) {
    building();
    only_registered_ones_are_adopted();
    conformance_follows_every_change();
    a_deep_ladder();
    racing_threads_add_each_once();
}
