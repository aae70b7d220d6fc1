#include <dlfcn.h>

__attribute__((objc_root_class))
@interface Host {
    Class isa;
}
@end
@implementation Host
@end

int main(int argc, char **argv) { return argc == 2 && dlopen(argv[1], RTLD_NOW) ? 0 : 2; }
