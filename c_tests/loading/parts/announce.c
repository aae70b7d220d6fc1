// In a file of its own, since clang renames its symbol in a file that declares it too.
extern char this_image __asm__(".objc_init");
void __objc_load(void *image);

void announce_this_image(void) { __objc_load(&this_image); }
