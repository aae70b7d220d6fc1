// What compiled code asks of the runtime, from either compiler.
#include "root.h"
#include <objc/objc-sync.h>

@protocol Named
- (const char *)name;
+ (int)legs;
@end
@protocol Pet <Named>
- (void)stroke;
@end
@protocol OnlyMentioned
- (void)nothing;
@end

typedef struct {
    double x, y, z;
} Point;

@interface Cat : Root <Pet> {
@public
    char initial;
    unsigned lives : 4, is_asleep : 1;
    id toy, collar, bowl;
    Point place;
}
@property(retain) id toy;
@property(copy) id collar;
@property(nonatomic, retain) id bowl;
@property Point place;
@end

@implementation Cat
@synthesize toy, collar, bowl, place;
- (const char *)name { return "cat"; }
+ (int)legs { return 4; }
- (void)stroke {}
@end

@interface Kitten : Cat
@end
@implementation Kitten
@end

static void properties(void) {
    Cat *cat = [Cat new];
    id first = [Root new], second = [Root new];
    cat.toy = first;
    cat.toy = first;
    CHECK_JOURNAL("retain ");
    CHECK_PTR_EQ(cat.toy, first);
    CHECK_JOURNAL("retain autorelease ");
    cat.toy = second;
    CHECK_JOURNAL("retain release ");
    cat.collar = first;
    CHECK_JOURNAL("copy ");
    cat.bowl = first;
    CHECK_PTR_EQ(cat.bowl, first);
    CHECK_JOURNAL("retain ");
    [cat setPlace:(Point){1, 2, 3}];
    CHECK([cat place].z == 3);
    object_dispose(cat), object_dispose(first), object_dispose(second);
}

static void ivars_stay_where_the_compiler_put_them(void) {
    Class class = objc_getClass("Kitten");
    Ivar toy = class_getInstanceVariable(class, "toy");
    Cat *cat = class_createInstance(class, 0);
    CHECK_PTR_EQ(*(Class *)cat, class);
    CHECK_EQ(ivar_getOffset(toy), (char *)&cat->toy - (char *)cat);
    CHECK_EQ(ivar_getOffset(class_getInstanceVariable(class, "initial")), 12);
    CHECK_EQ(ivar_getOffset(class_getInstanceVariable(class, "lives")), 13);
    CHECK_EQ(class_getInstanceSize(class), (char *)(&cat->place + 1) - (char *)cat);
    object_setIvar(cat, toy, cat);
    CHECK_PTR_EQ(cat->toy, cat);
    object_dispose(cat);
}

static void protocols(void) {
    CHECK(class_conformsToProtocol([Cat class], @protocol(Named)));
    CHECK(!class_conformsToProtocol([Kitten class], @protocol(Named)));
    CHECK(!class_conformsToProtocol([Cat class], @protocol(OnlyMentioned)));
    CHECK(protocol_isEqual(objc_getProtocol("OnlyMentioned"), @protocol(OnlyMentioned)));
    CHECK_STR_EQ(class_getName(object_getClass(@protocol(Pet))), "Protocol");
    CHECK_STR_EQ(protocol_getMethodDescription(@protocol(Named), @selector(legs), YES, NO).types, "i16@0:8");
    CHECK(!protocol_getMethodDescription(@protocol(Pet), @selector(name), YES, YES).name);
    unsigned count;
    struct objc_method_description *methods = protocol_copyMethodDescriptionList(@protocol(Pet), YES, YES, &count);
    CHECK(count == 1 && sel_isEqual(methods[0].name, @selector(stroke)));
    free(methods);
    CHECK(!protocol_copyMethodDescriptionList(@protocol(Pet), NO, YES, &count));
    CHECK(!protocol_copyPropertyList(@protocol(Pet), &count));
}

static void throw_through_clean_ups(id thrown, id lock) {
    @try {
        @synchronized(lock) {
            @throw thrown;
        }
    } @finally {
        note("finally");
    }
}

static void exceptions(void) {
    id kitten = [Kitten new], root = [Root new];
    id thrown[] = {kitten, root, nil};
    for (volatile int i = 0; i < 3; i++) {
        @try {
            @try {
                throw_through_clean_ups(thrown[i], root);
            } @catch (Cat *cat) {
                note(cat == kitten ? "cat" : "wrong");
                @throw;
            }
        } @catch (id any) {
            note(any == thrown[i] ? "any" : "wrong");
        }
    }
    CHECK_JOURNAL("finally cat any finally any finally any ");
    // GCC's runtime lets an exit too many pass, if the object has ever been locked.
    if (!test_mode_is("reference")) CHECK_EQ(objc_sync_exit(root), OBJC_SYNC_NOT_OWNING_THREAD_ERROR);
    object_dispose(kitten), object_dispose(root);
}

static void run_language_tests(void) {
    ivars_stay_where_the_compiler_put_them();
    properties();
    protocols();
    exceptions();
    CHECK_PTR_EQ([(Cat *)nil name], NULL);
}
