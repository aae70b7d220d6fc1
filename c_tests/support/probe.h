// Probe is a root class made at run time, whose instances keep the ledger. For code without ARC.
#pragma once
#include "ledger.h"
#include <objc/message.h>
#include <objc/objc-arc.h>
#include <objc/objc-internal.h>
#include <objc/objc-sync.h>
#include <objc/runtime.h>
#include <pthread.h>
#include <stddef.h>

typedef struct {
    uintptr_t isa;
    Pulse pulse;
    long number;            // for the test's own use
    void (*last_words)(id); // called at the start of -dealloc
    id held;                // released by -dealloc
} Probe;

#define PROBE(object) ((Probe *)(object))
#define UNUSED __attribute__((unused))
// The parameters that every method begins with.
#define METHOD id self UNUSED, SEL command UNUSED

// The detour through void (*)(void) tells the compiler that the change of type is meant.
#define AS_IMP(function) ((IMP)(void (*)(void))(function))
// gcc refuses a call through a cast of the function itself.
static inline void *messenger(void) { return (void *)objc_msgSend; }
#define SEND(type, receiver, name) \
    ((type(*)(id, SEL))messenger())((id)(receiver), sel_registerName(name))
#define ADD_METHOD(cls, name, function) \
    CHECK(class_addMethod(cls, sel_registerName(name), AS_IMP(function), "@16@0:8"))

static inline Class metaclass(Class cls) { return object_getClass((id)cls); }

static inline void probe_dealloc(METHOD) {
    record_death(&PROBE(self)->pulse);
    if (PROBE(self)->last_words) PROBE(self)->last_words(self);
    objc_release(PROBE(self)->held);
    object_dispose(self);
}

static inline id probe_retain(METHOD) { return _objc_rootRetain(self); }
static inline void probe_release(METHOD) { _objc_rootRelease(self); }
static inline id probe_autorelease(METHOD) { return _objc_rootAutorelease(self); }
static inline uintptr_t probe_retain_count(METHOD) { return _objc_rootRetainCount(self); }
static inline BOOL probe_allows_weak(METHOD) { return !_objc_rootIsDeallocating(self); }
static inline BOOL probe_retain_weak(METHOD) { return _objc_rootTryRetain(self); }
static inline id return_self(METHOD) { return self; }

// A root class with a Probe's fields and its -dealloc, still to be registered.
static inline Class begin_root_class(const char *name) {
    Class cls = objc_allocateClassPair(Nil, name, 0);
    CHECK(class_addIvar(cls, "fields", sizeof(Probe) - sizeof(Class), 3, "[4q]"));
    ADD_METHOD(cls, "dealloc", probe_dealloc);
    return cls;
}

static Class defined_probe_class;

static inline void define_probe_class(void) {
    Class cls = begin_root_class("Probe");
    ADD_METHOD(cls, "retain", probe_retain);
    ADD_METHOD(cls, "release", probe_release);
    ADD_METHOD(cls, "autorelease", probe_autorelease);
    ADD_METHOD(cls, "retainCount", probe_retain_count);
    ADD_METHOD(cls, "allowsWeakReference", probe_allows_weak);
    ADD_METHOD(cls, "retainWeakReference", probe_retain_weak);
    ADD_METHOD(cls, "_ARCCompliantRetainRelease", return_self);
    ADD_METHOD(cls, "self", return_self);
    objc_registerClassPair(cls);
    defined_probe_class = cls;
}

static inline Class probe_class(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, define_probe_class);
    return defined_probe_class;
}

static inline Class subclass(Class superclass, const char *name) {
    Class cls = objc_allocateClassPair(superclass, name, 0);
    CHECK_MSG(cls, "cannot make the class %s", name);
    objc_registerClassPair(cls);
    return cls;
}

// A subclass of Probe that is registered with one method of its own.
static inline Class overriding(const char *name, const char *selector, IMP method) {
    Class cls = objc_allocateClassPair(probe_class(), name, 0);
    ADD_METHOD(cls, selector, method);
    objc_registerClassPair(cls);
    return cls;
}

// Enters an instance of Probe or of a subclass in the ledger.
static inline id enrol(id object) {
    CHECK(object);
    record_birth(&PROBE(object)->pulse);
    return object;
}

static inline id new_instance(Class cls) { return enrol(class_createInstance(cls, 0)); }
static inline id new_probe(void) { return new_instance(probe_class()); }
static inline bool is_alive(id probe) { return has_pulse(&PROBE(probe)->pulse); }
static inline long count_of(id object) { return (long)_objc_rootRetainCount(object); }

static inline id new_probe_that(void (*last_words)(id), long number) {
    id probe = new_probe();
    PROBE(probe)->last_words = last_words;
    PROBE(probe)->number = number;
    return probe;
}

static inline void mark_number(id probe) { mark((char)PROBE(probe)->number); }

// A probe whose death marks the trail with `name`.
static inline id new_named(char name) { return new_probe_that(mark_number, name); }

static inline void retain_times(id object, long times) {
    while (times--) objc_retain(object);
}

static inline void release_times(id object, long times) {
    while (times--) objc_release(object);
}

// What a weak variable refers to. The result is for comparison only.
static inline id weak_target(id *variable) {
    id object = objc_loadWeakRetained(variable);
    objc_release(object);
    return object;
}

// Makes `owner` the only owner of `value`.
static inline void hand_to(id owner, const void *key, id value) {
    objc_setAssociatedObject(owner, key, value, OBJC_ASSOCIATION_RETAIN_NONATOMIC);
    objc_release(value);
}

// Counting methods that mark the trail: + for retain, - for release and a for autorelease.
static inline id marked_retain(METHOD) { return mark('+'), _objc_rootRetain(self); }
static inline void marked_release(METHOD) { mark('-'), _objc_rootRelease(self); }
static inline id marked_autorelease(METHOD) { return mark('a'), _objc_rootAutorelease(self); }

// A subclass of Probe with those three methods.
static inline Class marking_class(void) {
    Class cls = (Class)objc_lookUpClass("Marking");
    if (cls) return cls;
    cls = objc_allocateClassPair(probe_class(), "Marking", 0);
    ADD_METHOD(cls, "retain", marked_retain);
    ADD_METHOD(cls, "release", marked_release);
    ADD_METHOD(cls, "autorelease", marked_autorelease);
    objc_registerClassPair(cls);
    return cls;
}

// A tagged pointer whose class is `marking_class()`, so that any counting message shows.
static inline id tagged_value(uintptr_t payload) {
    enum { TAG = 3 };
    if (!_objc_getClassForTag(TAG)) _objc_registerTaggedPointerClass(TAG, marking_class());
    return (id)_objc_makeTaggedPointer(TAG, payload);
}
