// With glibc's memory tagging, malloc's pointers have a tag in the byte where an isa has its count.
// skip: x86_64 (it has no memory tagging)
// skip: asan tsan valgrind (they replace malloc)
#include "test.h"
#include <objc/objc-arc.h>
#include <objc/runtime.h>
#include <sys/auxv.h>

enum { HWCAP2_TAGGING = 1 << 18 };

static int deaths;

static void dealloc(id self) { deaths++, object_dispose(self); }
static long answer(void) { return 42; }

static void use_classes(void) {
    // Without the hardware, or a glibc that was built for it, this is an ordinary run.
    void *block = malloc(1);
    if (test_mode_is("qemu") && getauxval(AT_HWCAP2) & HWCAP2_TAGGING) CHECK((uintptr_t)block >> 56);
    free(block);

    SEL question = sel_registerName("question");
    Class root = objc_allocateClassPair(Nil, "Root", 0), leaf = objc_allocateClassPair(root, "Leaf", 5000);
    class_addMethod(root, sel_registerName("dealloc"), (IMP)(void *)dealloc, "v@:");
    objc_registerClassPair(root);
    objc_registerClassPair(leaf);
    memset(object_getIndexedIvars((id)leaf), 1, 5000);

    id object = class_createInstance(leaf, 0), weak;
    objc_initWeak(&weak, object);
    CHECK(object_addMethod_np(object, question, (IMP)(void *)answer, "q@:"));
    CHECK_EQ(((long (*)(id, SEL))(void *)objc_msgSend)(object, question), 42);
    CHECK_PTR_EQ(object_getClass(object), leaf);
    void *pool = objc_autoreleasePoolPush();
    CHECK_PTR_EQ(objc_loadWeak(&weak), object);
    objc_autorelease(object);
    objc_autoreleasePoolPop(pool);
    CHECK(deaths == 1 && !objc_loadWeakRetained(&weak));
    objc_destroyWeak(&weak);
    objc_disposeClassPair(leaf);
    objc_disposeClassPair(root);
}

int main(int argc, char **argv) {
    (void)argv;
    if (argc > 1) use_classes();
    else CHECK_EXITED(run_self("tagged", "GLIBC_TUNABLES=glibc.mem.tagging=3", "QEMU_CPU=max", NULL), 0);
}
