// The runtime makes Base's own walks up the superclasses, with the same answers.
// library: parts/foundation.m
#include "parts/foundation.h"
#include "test.h"

int main(void) {
    Class root = objc_getClass("MockObject"), array = objc_getClass("MockPointerArray");
    Class classes[] = {Nil, root, array, object_getClass(root), object_getClass(array)};
    enum { COUNT = sizeof classes / sizeof *classes };
    BOOL answers[COUNT][COUNT];
    for (int i = 0; i < COUNT; i++) {
        for (int j = 0; j < COUNT; j++) answers[i][j] = mock_is_kind_of(classes[i], classes[j]);
    }
    CHECK_EQ(mock_walks(), 0);

    CHECK(answers[2][1] && !answers[1][2]);
    for (int i = 0; i < COUNT; i++) {
        for (int j = 0; j < COUNT; j++) CHECK_EQ(answers[i][j], GSObjCIsKindOf(classes[i], classes[j]));
    }
    CHECK_EQ(mock_walks(), COUNT * COUNT);
}
