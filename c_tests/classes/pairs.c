// Classes made, found, moved and destroyed at run time.
#include <objc/objc-arc.h>
#include <objc/runtime.h>
#include "test.h"

static long (*volatile send)(id, SEL) = (void *)objc_msgSend;
#define SEND(receiver, name) send((id)(receiver), sel_getUid(name))

static long one(void) { return 1; }
static long two(void) { return 2; }

static Class meta(Class cls) { return object_getClass((id)cls); }

static Class make(Class superclass, const char *name, long (*answer)(void)) {
    Class cls = objc_allocateClassPair(superclass, name, 0);
    CHECK(cls);
    if (answer) {
        CHECK(class_addMethod(cls, sel_getUid("answer"), (IMP)(void *)answer, "q@:"));
        CHECK(class_addMethod(meta(cls), sel_getUid("classAnswer"), (IMP)(void *)answer, "q@:"));
    }
    objc_registerClassPair(cls);
    return cls;
}

static void hierarchy_and_names(void) {
    char name[] = "Root";
    Class root = objc_allocateClassPair(Nil, name, 24);
    name[0] = 'X';
    CHECK(!objc_getClass("Root"));
    objc_registerClassPair(root);
    Class leaf = make(root, "Leaf", NULL);
    CHECK(objc_getClass("Root") == root && objc_getRequiredClass("Leaf") == leaf);
    CHECK(objc_getMetaClass("Leaf") == meta(leaf) && class_isMetaClass(meta(leaf)));
    CHECK(class_getSuperclass(meta(leaf)) == meta(root) && class_getSuperclass(meta(root)) == root);
    CHECK(meta(meta(leaf)) == meta(root) && meta(meta(root)) == meta(root));
    CHECK(object_isClass((id)leaf) && object_isClass((id)meta(leaf)));
    CHECK(!objc_allocateClassPair(Nil, "Root", 0) && !objc_allocateClassPair(meta(root), "Odd", 0));
    CHECK(!objc_allocateClassPair(root, "Huge", SIZE_MAX - 8));
    memset(object_getIndexedIvars((id)root), 1, 24);
    class_setVersion(root, -3);
    CHECK_EQ(class_getVersion(root), -3);

    CHECK(class_registerAlias_np(leaf, "Twig") && class_registerAlias_np(leaf, "Twig"));
    CHECK(!class_registerAlias_np(root, "Twig") && !class_registerAlias_np(root, "Leaf"));
    CHECK(objc_getClass("Twig") == leaf && !objc_lookUpClass("Twig"));

    unsigned count, seen = 0;
    Class *all = objc_copyClassList(&count), few[2] = {Nil, Nil};
    CHECK(all[count] == Nil && objc_getClassList(few, 1) == 1 && few[0] && !few[1]);
    for (unsigned i = 0; i < count; i++) seen += all[i] == root || all[i] == leaf;
    CHECK_EQ(seen, 2);
    free(all);

    objc_disposeClassPair(leaf);
    CHECK(!objc_getClass("Leaf") && !objc_getClass("Twig"));
    objc_disposeClassPair(make(root, "Leaf", one));
    objc_disposeClassPair(objc_allocateClassPair(root, "NeverRegistered", 0));
    objc_disposeClassPair(root);
    CHECK(!objc_getClass("Root"));
}

static void ivars(void) {
    Class cls = objc_allocateClassPair(Nil, "Fields", 0);
    CHECK(class_addIvar(cls, "flag", 1, 0, "c") && class_addIvar(cls, "small", 2, 1, "s"));
    Ivar flag = class_getInstanceVariable(cls, "flag");
    CHECK(class_addIvar(cls, "wide", 64, 6, "[8d]") && class_addIvar(cls, "last", 1, 0, "c"));
    CHECK(!class_addIvar(cls, "flag", 1, 0, "c") && !class_addIvar(meta(cls), "x", 1, 0, "c"));
    CHECK(!class_addIvar(cls, "huge", SIZE_MAX - 3, 0, "c") && !class_addIvar(cls, "big", 1u << 31, 0, "c"));
    CHECK(!class_addIvar(cls, "strict", 1, 63, "c") && !class_addIvar(cls, "strict", 1, 200, "c"));
    class_setIvarLayout(cls, (const uint8_t *)"\x12");
    objc_registerClassPair(cls);
    CHECK(!class_addIvar(cls, "late", 1, 0, "c"));
    CHECK_STR_EQ((const char *)class_getIvarLayout(cls), "\x12");

    unsigned count;
    Ivar *list = class_copyIvarList(cls, &count);
    CHECK(count == 4 && !list[4]);
    ptrdiff_t offsets[] = {8, 10, 64, 128};
    for (unsigned i = 0; i < count; i++) CHECK_EQ(ivar_getOffset(list[i]), offsets[i]);
    CHECK_STR_EQ(ivar_getName(flag), "flag");
    CHECK_STR_EQ(ivar_getTypeEncoding(list[2]), "[8d]");
    CHECK_EQ(class_getInstanceSize(cls), 136);
    free(list);

    Class subclass = make(cls, "MoreFields", NULL);
    CHECK_EQ(ivar_getOffset(class_getInstanceVariable(subclass, "last")), 128);
    id objects[8];
    for (int i = 0; i < 8; i++) CHECK_EQ((uintptr_t)(objects[i] = class_createInstance(subclass, 0)) % 64, 0);
    for (int i = 0; i < 8; i++) object_dispose(objects[i]);
}

static void moving(void) {
    Class first = make(Nil, "First", one), second = make(Nil, "Second", two);
    Class mover = make(first, "Mover", NULL), follower = make(mover, "Follower", NULL);
    class_addMethod(first, sel_getUid("onlyFirst"), (IMP)(void *)one, "q@:");
    id object = class_createInstance(follower, 0);
    CHECK(SEND(object, "answer") == 1 && SEND(follower, "classAnswer") == 1);
    CHECK(class_respondsToSelector(follower, sel_getUid("onlyFirst")));

    CHECK(class_setSuperclass(mover, second) == first);
    CHECK(SEND(object, "answer") == 2 && SEND(follower, "classAnswer") == 2);
    CHECK(!class_respondsToSelector(follower, sel_getUid("onlyFirst")));
    CHECK(meta(meta(follower)) == meta(second));
    objc_disposeClassPair(first);
    object_dispose(object);
}

static void misuse(void) {
    Class rival = objc_allocateClassPair(Nil, "Contested", 0), winner = make(Nil, "Contested", NULL);
    objc_registerClassPair(rival);
    objc_registerClassPair(winner);
    objc_disposeClassPair(rival);
    CHECK(objc_getClass("Contested") == winner);
    objc_disposeClassPair(objc_getClass("Mover"));
    objc_disposeClassPair(meta(winner));
    CHECK(objc_getClass("Mover"));
}

static void circle(void) { class_setSuperclass(objc_getClass("Mover"), objc_getClass("Follower")); }
static void missing(void) { objc_getRequiredClass("Missing"); }

int main(void) {
    hierarchy_and_names();
    ivars();
    moving();
    Outcome outcome = run_in_child(misuse);
    CHECK_EXITED(outcome, 0);
    CHECK_CONTAINS(outcome.err, "taken the name Contested", "registered already",
                   "Follower still inherits", "did not come from objc_allocateClassPair");
    CHECK_FATAL(circle, "Mover", "descends");
    CHECK_FATAL(missing, "Missing");
}
