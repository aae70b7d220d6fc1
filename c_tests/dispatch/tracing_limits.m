// A tracing hook asks to see a return that the runtime cannot show it. The send must still work.
#include <objc/hooks.h>
#include <objc/runtime.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>
#include "test.h"

typedef float Vector __attribute__((vector_size(16)));
typedef struct { Vector columns[20]; } Matrix;

#define EIGHT(type, name) \
    name##0:(type)name##0 :(type)name##1 :(type)name##2 :(type)name##3 \
    :(type)name##4 :(type)name##5 :(type)name##6 :(type)name##7
#define EIGHT_TIMES(value) value, value, value, value, value, value, value, value
#define UNUSED_EIGHT(name) (void)name##0, (void)name##1, (void)name##2, (void)name##3, \
    (void)name##4, (void)name##5, (void)name##6, (void)name##7

__attribute__((objc_root_class))
@interface Traced
@end
@implementation Traced
+ (int)answer { return 42; }
+ (float)lastOf:(Matrix)matrix { return matrix.columns[19][3]; }
+ (float)EIGHT(Vector, a) EIGHT(Vector, b) EIGHT(Vector, c) EIGHT(Vector, d) {
    return UNUSED_EIGHT(a), UNUSED_EIGHT(b), UNUSED_EIGHT(c), UNUSED_EIGHT(d), d7[3];
}
@end

static int entries, returns, result;
static void *const send = objc_msgSend;
static Class traced;

static IMP ask_for_return(id object, SEL selector, IMP method, int is_return, void *value) {
    (void)object, (void)selector, (void)method, (void)value;
    is_return ? returns++ : entries++;
    return (IMP)1;
}

static void send_answer(void) { result = ((int (*)(Class, SEL))send)(traced, @selector(answer)); }

static void send_at_the_top_of_a_stack(void) {
    size_t size = 1 << 20, page = (size_t)getpagesize();
    char *stack = mmap(NULL, size + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK_EQ(mprotect(stack + size, page, PROT_NONE), 0);
    ucontext_t caller, coroutine;
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = size};
    coroutine.uc_link = &caller;
    makecontext(&coroutine, send_answer, 0);
    CHECK_EQ(swapcontext(&caller, &coroutine), 0);
}

int main(void) {
    traced = objc_lookUpClass("Traced");
    SEL of_matrix = @selector(lastOf:);
    SEL of_vectors = sel_getUid("a0::::::::b0::::::::c0::::::::d0::::::::");
    SEL selectors[] = {@selector(answer), of_matrix, of_vectors};
    for (int i = 0; i < 3; i++) objc_registerTracingHook(selectors[i], ask_for_return);

    send_answer();
    CHECK(result == 42 && entries == 1 && returns == 1);

    // clang's encodings leave vectors out.
    Vector vector = {1, 2, 3, 4};
    Matrix matrix = {.columns[19] = vector};
    CHECK(((float (*)(Class, SEL, Matrix))send)(traced, of_matrix, matrix) == 4);
    float (*send_vectors)(Class, SEL, EIGHT_TIMES(Vector), EIGHT_TIMES(Vector), EIGHT_TIMES(Vector),
                          EIGHT_TIMES(Vector)) = send;
    CHECK(send_vectors(traced, of_vectors, EIGHT_TIMES(vector), EIGHT_TIMES(vector),
                       EIGHT_TIMES(vector), EIGHT_TIMES(vector)) == 4);
    CHECK(entries == 3 && returns == 1);

    // ASan warns of any switch of stacks.
    if (test_mode_is("asan")) return 0;
    result = 0;
    send_at_the_top_of_a_stack();
    CHECK(result == 42 && entries == 4);
}
