// imp_implementationWithBlock and its companions.
// with: ../support/tracked.m
#include "tracked.h"
#include <Block.h>
#include <pthread.h>

typedef struct {
    long values[5];
} Large;

@interface Tracked (Added)
- (double)sum:(int)a :(double)b :(long)c :(long)d :(long)e :(long)f :(long)g :(long)h :(Large)i;
- (Large)large:(long)last;
- (long double)precise;
@end

static void add(SEL selector, id block) {
    char *types = block_copyIMPTypeEncoding_np(block);
    CHECK(class_addMethod([Tracked class], selector, imp_implementationWithBlock(block), types));
    free(types);
}

static void arguments_and_results_pass_through(void) {
    Tracked *object = [Tracked new];
    uintptr_t address = (uintptr_t)object;
    add(@selector(sum:::::::::),
        (id) ^(id self, int a, double b, long c, long d, long e, long f, long g, long h, Large i) {
            CHECK_PTR_EQ(self, address);
            return a + b + c + d + e + f + g + h + i.values[4];
        });
    add(@selector(large:), (id) ^(id self, long last) {
        return (Large){{(long)self, (long)address, 0, 0, last}};
    });
    add(@selector(precise), (id) ^(id self) { return self ? 1.5L : 0; });
    Large large = [object large:256];
    CHECK(large.values[0] == (long)object && large.values[1] == (long)object);
    CHECK([object sum:1:0.5:2:4:8:16:32:64:large] == 383.5);
    CHECK([object precise] == 1.5L);
    objc_release(object);
}

static void check_types(id block, const char *expected) {
    char *types = block_copyIMPTypeEncoding_np(block);
    if (expected) CHECK_STR_EQ(types, expected);
    else CHECK_PTR_EQ(types, NULL);
    free(types);
}

static void types_become_a_methods(void) {
    check_types((id) ^(id self, int n) { return self ? n : 0; }, "i20@0:8i16");
    check_types((id) ^(Tracked *self) { (void)self; }, "v16@0:8");
    check_types((id) ^(int n) { return n; }, NULL);
    check_types((id) ^{}, NULL);
    check_types(nil, NULL);
}

static IMP returning(long value) {
    return imp_implementationWithBlock((id) ^(id self) { return self ? 0 : value; });
}

static long call(IMP method) { return ((long (*)(id, SEL))(void *)method)(nil, NULL); }

static IMP removed;
static void call_removed(void) { call(removed); }

static void a_method_owns_its_block_until_removed(void) {
    id object = [Tracked new], block = (id)Block_copy(^{ return object; });
    objc_release(object);
    removed = imp_implementationWithBlock(block);
    Block_release(block);
    CHECK_PTR_EQ(imp_getBlock(removed), block);
    CHECK_LIVE(1);
    CHECK(imp_removeBlock(removed));
    CHECK_LIVE(0);
    CHECK(!imp_removeBlock(removed) && !imp_getBlock(removed));
    CHECK_FATAL(call_removed, "after imp_removeBlock");

    CHECK(!imp_removeBlock((IMP)call_removed) && !imp_getBlock((IMP)call_removed));
    CHECK(!imp_implementationWithBlock(nil) && !imp_getBlock(NULL) && !imp_removeBlock(NULL));
}

static bool has_mapping(IMP method, const char *wanted) {
    FILE *maps = fopen("/proc/self/maps", "r");
    uintptr_t start, end;
    char access[5];
    bool found = false;
    while (fscanf(maps, "%lx-%lx %4s%*[^\n]", &start, &end, access) == 3)
        found |= start <= (uintptr_t)method && (uintptr_t)method < end && !strcmp(access, wanted);
    fclose(maps);
    return found;
}

static void slots_are_reused_and_never_writable(void) {
    enum { COUNT = 5000 };
    static IMP methods[COUNT];
    for (long i = 0; i < COUNT; i++) methods[i] = returning(i);
    for (long i = 0; i < COUNT; i++) CHECK_EQ(call(methods[i]), i);
    // The emulator's list of mappings is not the program's.
    if (!test_mode_is("qemu")) CHECK(has_mapping(methods[COUNT - 1], "r-xp"));
    for (long i = 0; i < COUNT; i++) CHECK(imp_removeBlock(methods[i]));
    IMP again = returning(-1);
    CHECK_PTR_EQ(again, methods[COUNT - 1]);
    CHECK_EQ(call(again), -1);
}

static void churn(void) {
    for (long i = 0; i < 100; i++) {
        IMP method = returning(i);
        CHECK_EQ(call(method), i);
        CHECK(imp_removeBlock(method));
    }
}

static void *churn_until(void *done) {
    while (!__atomic_load_n((bool *)done, __ATOMIC_RELAXED)) churn(), usleep(1);
    return NULL;
}

static IMP inherited;

static void replace_inherited(void) {
    CHECK_EQ(call(inherited), 7);
    CHECK(imp_removeBlock(inherited));
    churn();
}

static void a_child_has_trampolines_of_its_own(void) {
    bool done = false;
    pthread_t thread;
    inherited = returning(7);
    CHECK_EQ(pthread_create(&thread, NULL, churn_until, &done), 0);
    for (int i = 0; i < 20; i++) CHECK_EXITED(run_in_child(replace_inherited), 0);
    __atomic_store_n(&done, true, __ATOMIC_RELAXED);
    pthread_join(thread, NULL);
    CHECK_EQ(call(inherited), 7);
}

// -fsanitize=function reads the word before the code that it is about to call.
static void the_word_before_each_is_readable(void) {
    enum { SEVERAL_CHUNKS = 3000, TRAMPOLINE_WORDS = 4 };
    static IMP all[SEVERAL_CHUNKS];
    for (int i = 0; i < SEVERAL_CHUNKS; i++) {
        all[i] = returning(i);
        // Another trampoline's code is there, and not some other mapping.
        const volatile uint32_t *code = (const void *)all[i];
        CHECK(code[-1] == code[TRAMPOLINE_WORDS - 1] && code[-1] != 0);
    }
    for (int i = 0; i < SEVERAL_CHUNKS; i++) CHECK(imp_removeBlock(all[i]));
}

int main(void) {
    the_word_before_each_is_readable();
    arguments_and_results_pass_through();
    types_become_a_methods();
    a_method_owns_its_block_until_removed();
    slots_are_reused_and_never_writable();
    a_child_has_trampolines_of_its_own();
}
