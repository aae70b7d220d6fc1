// Leaves a tangle of objects, of many classes, for two readers to work out the retained sizes of.
#include <arcrt/Base.h>
#include <objc/runtime.h>
#include <stdio.h>
#include <stdlib.h>

enum { CLASSES = 200, KNOTS = 3000, ROOTS = 30 };

@interface Knot : NSObject {
@public
    id _first, _second;
    __weak id _watched;
    void *_bytes;
}
@end

@implementation Knot
@end

Knot *roots[ROOTS];

int main(void) {
    Class classes[CLASSES];
    for (int i = 0; i < CLASSES; i++) {
        char name[16];
        snprintf(name, sizeof name, "Knot%d", i);
        objc_registerClassPair(classes[i] = objc_allocateClassPair(Knot.class, name, 0));
    }
    Knot *knots[KNOTS];
    for (int i = 0; i < KNOTS; i++) knots[i] = [classes[rand() % CLASSES] new];
    for (int i = 0; i < KNOTS; i++) {
        Knot *knot = knots[i], *other = knots[rand() % KNOTS];
        knot->_first = knots[rand() % KNOTS];
        knot->_watched = knots[rand() % KNOTS];
        knot->_bytes = i % 10 == 9 ? knots[i - 1]->_bytes : calloc(1, 1 + rand() % 500);
        if (i % 4 == 0) knot->_second = other;
        if (i % 4 == 1) knot->_second = ^{ return other; };
        if (i % 8 == 2) objc_setAssociatedObject(knot, roots, other, OBJC_ASSOCIATION_RETAIN);
    }
    for (int i = 0; i < ROOTS; i++) roots[i] = knots[i];
}
