// The calls that only GCC's runtime has, and those that it answers in its own way.
// gcc: runtime
// with: parts/root.m
#include "parts/root.h"
#include <objc/objc-exception.h>

Class objc_get_class(const char *name);
BOOL __objc_responds_to(id object, SEL selector);

@interface Lazy : Root {
@public
    id held;
}
@end
@implementation Lazy
+ (void)initialize { note("initialize"); }
+ (BOOL)resolveClassMethod:(SEL)selector {
    note("resolve-class");
    return NO;
}
- (int)neverSent:(int)number { return number; }
@end

@interface Lazier : Lazy
@end
@implementation Lazier
@end

@interface Root (Missing)
- (int)missing;
@end

@interface Asker : Root
@end
@implementation Asker
+ (BOOL)resolveInstanceMethod:(SEL)selector {
    note("resolve");
    return NO;
}
- (int)askSuper { return [super missing]; }
@end

static void typed_selectors(void) {
    CHECK_STR_EQ(sel_getTypeEncoding(sel_getTypedSelector("neverSent:")), "i20@0:8i16");
    CHECK(!sel_getTypeEncoding(@selector(untouched)) && !sel_getTypedSelector("untouched"));
    CHECK_PTR_EQ(sel_registerName("comparedByAddress"), @selector(comparedByAddress));

    SEL first = sel_registerTypedName("twice", "i16@0:8");
    CHECK_PTR_EQ(sel_registerTypedName("twice", "ri99@0:8"), first);
    CHECK_PTR_EQ(sel_getTypedSelector("twice"), first);
    SEL second = sel_registerTypedName("twice", "i@:");
    CHECK(second != first && !sel_getTypedSelector("twice"));
    CHECK(sel_isEqual(first, sel_registerTypedName("twice", "d16@0:8")));
    sel_registerName("twice");
    unsigned count;
    SEL *all = sel_copyTypedSelectorList("twice", &count);
    CHECK(count == 4 && !all[4]);
    free(all);
}

static void what_sets_off_initialize(void) {
    Class lazy = objc_getClass("Lazy");
    id object = class_createInstance(objc_getClass("Root"), 8);
    CHECK(class_getInstanceMethod(lazy, @selector(neverSent:)));
    CHECK(!class_getClassMethod(lazy, @selector(missing)));
    object_setClass(object, lazy);
    CHECK_JOURNAL("");
    CHECK(class_respondsToSelector(lazy, @selector(neverSent:)));
    CHECK_JOURNAL("initialize ");
    CHECK(!class_getClassMethod([Lazy class], @selector(missing)));
    CHECK_JOURNAL("resolve-class ");
    object_setClass(object, objc_getClass("Lazier"));
    CHECK(__objc_responds_to(object, @selector(neverSent:)) && !__objc_responds_to(object, @selector(missing)));
    CHECK_JOURNAL("initialize ");

    object_setClass(object, (Class)0xdeadface);
    CHECK_PTR_EQ(object_setClass(object, lazy), 0xdeadface);
    object_dispose(object);
}

static int nine(void) { return 9; }
static int ten(void) { return 10; }
static IMP forward_instances(id receiver, SEL selector) { return receiver ? (IMP)nine : NULL; }
static IMP forward_the_rest(SEL selector) { return (IMP)ten; }

static void forwarding(void) {
    Asker *asker = [Asker new];
    CHECK(!__objc_msg_forward2);
    __objc_msg_forward2 = forward_instances;
    CHECK(class_getMethodImplementation([Root class], @selector(missing)));
    __objc_msg_forward = forward_the_rest;
    CHECK_EQ([asker missing] + [asker missing], 18);
    CHECK_JOURNAL("resolve resolve ");
    CHECK_EQ([asker askSuper], 10);
    object_dispose(asker);
}

static void methods_and_ivars(void) {
    Method method = class_getInstanceMethod([Lazy class], @selector(neverSent:));
    char type[8];
    method_getArgumentType(method, 2, type, sizeof type);
    CHECK_STR_EQ(type, "i16");
    CHECK(!class_addMethod([Lazy class], @selector(missing), (IMP)nine, NULL));
    CHECK(class_replaceMethod([Lazier class], @selector(neverSent:), (IMP)nine, "i20@0:8i16"));
    CHECK_PTR_EQ(method_getImplementation(method), nine);

    Lazy *lazy = [Lazy new];
    void *value;
    object_setInstanceVariable(lazy, "held", lazy);
    object_getInstanceVariable(lazy, "held", &value);
    CHECK(lazy->held == lazy && value == lazy);
    object_dispose(lazy);
    CHECK_STR_EQ(object_getClassName(nil), "Nil");
    CHECK(protocol_isEqual(NULL, NULL));
}

static void encodings(void) {
    CHECK_EQ(objc_sizeof_type("v"), 1);
    CHECK_EQ(objc_sizeof_type("\"name\"i"), 4);
    CHECK_STR_EQ(objc_skip_offset("+16@0"), "@0");
    struct objc_struct_layout layout;
    unsigned offset = 0, alignment = 0, size;
    objc_layout_structure("{e=ic}", &layout);
    while (objc_layout_structure_next_member(&layout)) objc_layout_structure_get_info(&layout, &offset, &alignment, NULL);
    CHECK(offset == 4 && alignment == 4);
    objc_layout_finish_structure(&layout, &size, &alignment);
    CHECK(size == 8 && alignment == 4);

    char *block = objc_realloc(objc_calloc(2, 4), 4096);
    CHECK_EQ(block[7], 0);
    objc_free(block), objc_free(objc_malloc(1)), objc_free(objc_atomic_malloc(1));
}

static Class supply_root(const char *name) { return objc_lookUpClass("Root"); }
static void mention_a_missing_class(void) { objc_get_class("Absent"); }

static void classes_by_name(void) {
    char name[] = "Lazy\0\0";
    CHECK_PTR_EQ(objc_get_class(name), [Lazy class]);
    CHECK_PTR_EQ(objc_get_class(strcpy(name, "Asker")), [Asker class]);
    CHECK(!objc_setGetUnknownClassHandler(supply_root));
    CHECK(objc_get_class("Absent") == [Root class] && !objc_lookUpClass("Absent"));
    objc_setGetUnknownClassHandler(NULL);
    Outcome outcome = run_in_child(mention_a_missing_class);
    CHECK_KILLED(outcome, SIGABRT);
    CHECK_CONTAINS(outcome.err, "Absent");
}

static int match_only_askers(Class class, id thrown) {
    note(class ? class_getName(class) : "id");
    return class == [Asker class];
}

static void print_class(id thrown) { fputs(object_getClassName(thrown), stderr); }

static void throw_with_no_handler(void) {
    objc_setUncaughtExceptionHandler(print_class);
    @throw [Lazy new];
}

static void exception_hooks(void) {
    objc_exception_matcher usual = objc_setExceptionMatcher(match_only_askers);
    @try {
        @throw (id)[Root class];
    } @catch (Lazy *lazy) {
        note("wrong");
    } @catch (Asker *asker) {
        note("caught");
    }
    CHECK_JOURNAL("Lazy Asker caught ");
    objc_setExceptionMatcher(usual);
    CHECK(usual(Nil, (id)[Lazy class]) && !usual([Root class], (id)[Lazy class]));
    Outcome outcome = run_in_child(throw_with_no_handler);
    CHECK_KILLED(outcome, SIGABRT);
    CHECK(strncmp(outcome.err, "Lazy", 4) == 0);
}

int main(void) {
    typed_selectors();
    what_sets_off_initialize();
    methods_and_ivars();
    encodings();
    classes_by_name();
    exception_hooks();
    forwarding();
}
