// A counted class and a weak variable, in plain C.
#include <arcrt.h>
#include <stdio.h>

typedef struct {
    Class isa;
    const char *name;
} Account;

static void close_account(id object) {
    printf("closing %s\n", ((Account *)object)->name);
}

int main(void) {
    Class accounts = arcrt_class_create("Account", sizeof(Account), close_account);
    id account = arcrt_new(accounts), watcher;
    ((Account *)account)->name = "savings";
    objc_initWeak(&watcher, account);

    objc_release(account);
    printf("the weak variable is %s\n", objc_loadWeakRetained(&watcher) ? "set" : "nil");
    objc_destroyWeak(&watcher);
}
