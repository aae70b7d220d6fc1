// The fork handlers may be called by hand, also around a fork() that calls them again.
// timeout: 20
#include "probe.h"
#include "racing.h"

static void use_the_runtime(void) {
    id object = new_probe(), weak;
    objc_initWeak(&weak, object);
    objc_release(object);
    CHECK(!weak);
}

static void finish_in_the_child(void) {
    _objc_atfork_child();
    use_the_runtime();
}

int main(void) {
    on_another_thread(use_the_runtime);
    _objc_atfork_prepare();
    Outcome child = run_in_child(finish_in_the_child);
    _objc_atfork_parent();
    CHECK_EXITED(child, 0);
    on_another_thread(use_the_runtime);

    CHECK_FATAL(_objc_atfork_parent, "_objc_atfork_prepare");
    CHECK_FATAL(_objc_atfork_child, "_objc_atfork_prepare");
}
