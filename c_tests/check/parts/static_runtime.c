// A program that holds the runtime.
// uses: archive
#include <arcrt.h>

int main(void) { return !arcrt_class_create("Used", 16, NULL); }
