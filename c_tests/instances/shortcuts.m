// objc_alloc and objc_opt_* give what their messages would, and send them if a class overrides one.
// uses: base
#include "specimen.h"
#include <objc/objc-internal.h>

@interface Lazy : Specimen
@end
@implementation Lazy
+ (void)initialize { mark('I'); }
@end

@interface OwnAlloc : Specimen
@end
@implementation OwnAlloc
+ (id)alloc { return mark('a'), [super alloc]; }
@end

@interface OwnZone : Specimen
@end
@implementation OwnZone
+ (id)allocWithZone:(struct _NSZone *)zone {
    CHECK(!zone);
    return mark('z'), [super allocWithZone:zone];
}
@end

@interface Impostor : Specimen
@end
@implementation Impostor
+ (id)new { return mark('n'), [super new]; }
- (id)self { return nil; }
- (Class)class { return [Lazy class]; }
- (BOOL)isKindOfClass:(Class)cls { return ![super isKindOfClass:cls]; }
- (BOOL)respondsToSelector:(SEL)selector { return ![super respondsToSelector:selector]; }
@end

static void nil_gives_nil(void) {
    CHECK(!objc_alloc(Nil) && !objc_allocWithZone(Nil) && !objc_alloc_init(Nil) &&
          !objc_opt_new(Nil));
    CHECK(!objc_opt_self(nil) && !objc_opt_class(nil));
    CHECK(!objc_opt_isKindOfClass(nil, [Specimen class]));
    CHECK(!objc_opt_respondsToSelector(nil, @selector(init)));
}

static void create_each_way(Class cls) {
    id objects[] = {[objc_alloc(cls) init], [objc_allocWithZone(cls) init],
                    [_objc_rootAlloc(cls) init], objc_alloc_init(cls), objc_opt_new(cls)};
    CHECK_ALIVE(5);
    for (int i = 0; i < 5; i++) {
        CHECK_PTR_EQ(object_getClass(objects[i]), cls);
        [objects[i] release];
    }
}

static void questions(Class cls, bool is_honest) {
    id object = objc_alloc_init(cls);
    CHECK_PTR_EQ(objc_opt_self(object), is_honest ? object : nil);
    CHECK_PTR_EQ(objc_opt_class(object), is_honest ? cls : [Lazy class]);
    CHECK_EQ(objc_opt_isKindOfClass(object, [NSObject class]), is_honest);
    CHECK_EQ(objc_opt_isKindOfClass(object, [OwnZone class]), !is_honest);
    CHECK_EQ(objc_opt_respondsToSelector(object, @selector(isAlive)), is_honest);
    CHECK_EQ(objc_opt_respondsToSelector(object, @selector(newNamed:)), !is_honest);
    CHECK_PTR_EQ(objc_opt_class((id)cls), cls);
    CHECK(objc_opt_respondsToSelector((id)cls, @selector(newNamed:)));
    [object release];
}

static id late_alloc(id self, SEL command __attribute__((unused)), ...) {
    return mark('l'), class_createInstance((Class)self, 0);
}

@interface StandIn : Specimen {
@public
    unsigned char state[160];
}
@end
@implementation StandIn
- (id)alloc { return mark('s'), nil; }
- (id)allocWithZone:(void *)__attribute__((unused))zone { return [self alloc]; }
- (id)new { return [self alloc]; }
@end

static void send_each_way(id receiver) {
    Class class = (Class)receiver;
    CHECK(!objc_alloc(class) && !objc_allocWithZone(class) && !objc_alloc_init(class) && !objc_opt_new(class));
    CHECK_TRAIL("ssss");
}

// A mock, say, may stand where the compiler expects a class.
static void instances_get_the_message(void) {
    StandIn *stand_in = class_createInstance([StandIn class], 0);
    for (int byte = 0; byte < 256; byte++) {
        memset(stand_in->state, byte, sizeof stand_in->state);
        send_each_way(stand_in);
    }
    object_dispose(stand_in);
    CHECK(objc_registerSmallObjectClass_np([StandIn class], 2));
    send_each_way((id)(uintptr_t)(8 | 2));
}

int main(void) {
    instances_get_the_message();
    nil_gives_nil();
    create_each_way((Class)objc_getClass("Lazy"));
    CHECK_TRAIL("I");
    create_each_way([OwnAlloc class]);
    CHECK_TRAIL("aaa");
    create_each_way([OwnZone class]);
    CHECK_TRAIL("zzzzz");
    create_each_way([Impostor class]);
    CHECK_TRAIL("n");
    questions([Specimen class], true);
    questions([Impostor class], false);

    class_addMethod(object_getClass([Specimen class]), @selector(alloc), late_alloc, "@16@0:8");
    create_each_way([Lazy class]);
    CHECK_TRAIL("lll");
    CHECK_ALIVE(0);
}
