// Threads race to be the first to use each class. +initialize runs once and nothing overtakes it,
// although it uses other new classes and every lock of the memory manager.
#include "exercise.h"
#include "racing.h"

enum { CLASSES = 200 };

static Class classes[CLASSES];
static int runs[CLASSES];

static BOOL is_ready(METHOD) { return runs[class_getVersion((Class)self)] == 1; }

static void initialize(METHOD) {
    int number = class_getVersion((Class)self);
    if (number % 3) CHECK(SEND(BOOL, classes[number - 1], "isReady"));
    id own = new_instance((Class)self), weak;
    objc_initWeak(&weak, own);
    CHECK_PTR_EQ(weak_target(&weak), own);
    objc_sync_enter((id)probe_class());
    exercise_the_runtime();
    objc_sync_exit((id)probe_class());
    objc_release(own);
    runs[number]++;
}

static void use_each_class(int index) {
    for (int i = 0; i < CLASSES; i++) {
        int number = index % 2 ? i ^ 1 : i;
        // A release is a first use too, since +initialize may yet add an override.
        if (index < 2) objc_release(new_instance(classes[number]));
        else CHECK(SEND(BOOL, classes[number], "isReady"));
        CHECK_EQ(runs[number], 1);
    }
}

int main(void) {
    for (int i = 0; i < CLASSES; i++) {
        char name[16];
        snprintf(name, sizeof name, "Class%d", i);
        classes[i] = subclass(probe_class(), name);
        class_setVersion(classes[i], i);
        ADD_METHOD(metaclass(classes[i]), "initialize", initialize);
        ADD_METHOD(metaclass(classes[i]), "isReady", is_ready);
    }
    race(4, use_each_class);
    CHECK_ALIVE(0);
}
