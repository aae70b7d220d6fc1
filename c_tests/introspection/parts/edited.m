// Bound to itself, so that the program's classes of the same names cannot interpose these.
// ldflags: -Wl,-Bsymbolic
__attribute__((objc_root_class))
@interface Same {
    Class isa;
    int value;
}
@end
@implementation Same
- (int)version {
    return 2;
}
@end

__attribute__((objc_root_class))
@interface Grown {
    Class isa;
    long added;
}
@end
@implementation Grown
- (int)version {
    return 2;
}
@end
