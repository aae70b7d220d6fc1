// Racing nonatomic setters free a heap object twice, or while it is being read, and the process
// really crashes. Nothing here helps it along. double_release.c shows why, without needing luck.
// skip: asan tsan valgrind (they stop the child in their own ways)
// skip: checked (the checks stop this race)
#include "property.h"
#include <arcrt.h>

enum { ATTEMPTS = 200 };

typedef struct {
    Class isa;
    char *characters;
} Text;

static Class text_class;

static void destroy_text(id self) { free(((Text *)self)->characters); }

static void set_and_read_back(int index) {
    for (long i = 0; i < STORES; i++) {
        Text *text = (Text *)arcrt_new(text_class);
        CHECK(asprintf(&text->characters, "value %ld from thread %d", i, index) > 0);
        set_nonatomic((id)text);
        objc_release((id)text);
        objc_release(objc_retain(get_nonatomic()));
    }
}

static void race_the_setter(void) {
    // A damaged heap can also loop for ever, which is not the outcome that this test is after.
    alarm(2);
    race(THREADS, set_and_read_back);
}

int main(void) {
    text_class = arcrt_class_create("Text", sizeof(Text), destroy_text);
    for (int attempt = 1; attempt <= ATTEMPTS; attempt++) {
        int signal = run_in_child(race_the_setter).signal;
        if (signal && signal != SIGALRM) {
            printf("nonatomic, heap objects: crashed with signal %d (%s) in attempt %d\n", signal,
                   strsignal(signal), attempt);
            return 0;
        }
    }
    FAIL("the setter survived %d attempts", ATTEMPTS);
}
