// Objects that share a side table keep their own variables, whichever of them came or went first.
#include "probe.h"

enum { OBJECTS = 1000, MOST_VARIABLES = 6 };

static id objects[OBJECTS], variables[OBJECTS][MOST_VARIABLES];

static int variables_of(int index) { return 1 + index % MOST_VARIABLES; }

static void check_all(void) {
    for (int i = 0; i < OBJECTS; i++) {
        for (int j = 0; j < variables_of(i); j++) {
            id found = objc_loadWeakRetained(&variables[i][j]);
            CHECK_PTR_EQ(found, objects[i]);
            objc_release(found);
        }
    }
}

static void point_all(int index, id value) {
    for (int j = 0; j < variables_of(index); j++) objc_storeWeak(&variables[index][j], value);
}

int main(void) {
    for (int i = 0; i < OBJECTS; i++) point_all(i, objects[i] = new_probe());
    for (int step = 3; step >= 1; step--) {
        // An entry goes with its last variable, and the object may then get one again.
        for (int i = 0; i < OBJECTS; i += step) point_all(i, nil);
        for (int i = OBJECTS; i--;) point_all(i, objects[i]);
        check_all();
        for (int i = 0; i < OBJECTS; i += step) {
            objc_release(objects[i]);
            objects[i] = nil;
        }
        check_all();
    }
    CHECK_ALIVE(0);
}
