// Protocols that the compiler emitted, and the classes and categories that adopt them.
// variant: clang-19 abi-2.2
#include "test.h"
#include <objc/objc-arc.h>
#include <objc/runtime.h>

@class Text;
@protocol Named
@property(readonly) Text *name;
- (void)rename:(Text *)name;
@end
@protocol Shape <Named>
@property(class, readonly) int corners;
- (double)area;
+ (id)unit;
@optional
@property(readonly) int colour;
@property(class, readonly) int shade;
- (void)draw;
+ (void)reset;
@end
@protocol Extra
@end
@protocol Unadopted
@end

@interface Protocol
- (id)retain;
- (void)release;
- (id)self;
- (Class)class;
- (const char *)name;
- (uintptr_t)hash;
- (BOOL)isEqual:(id)other;
- (BOOL)conformsTo:(Protocol *)other;
- (BOOL)isKindOfClass:(Class)cls;
- (BOOL)respondsToSelector:(SEL)selector;
@end

#pragma clang diagnostic ignored "-Wprotocol"
#pragma clang diagnostic ignored "-Wobjc-protocol-property-synthesis"
#pragma clang diagnostic ignored "-Wobjc-property-implementation"
__attribute__((objc_root_class))
@interface Square <Shape>
@end
@implementation Square
@end
@interface Square (More) <Extra, Shape>
@end
@implementation Square (More)
@end
@interface Tile : Square
@end
@implementation Tile
@end

static void conformance(void) {
    Class square = objc_getClass("Square"), tile = objc_getClass("Tile");
    CHECK(protocol_conformsToProtocol(@protocol(Shape), @protocol(Shape)));
    CHECK(protocol_conformsToProtocol(@protocol(Shape), @protocol(Named)));
    CHECK(!protocol_conformsToProtocol(@protocol(Named), @protocol(Shape)));
    CHECK(class_conformsToProtocol(square, @protocol(Named)));
    CHECK(class_conformsToProtocol(square, @protocol(Extra)));
    CHECK(class_conformsToProtocol(tile, @protocol(Shape)));
    CHECK(!class_conformsToProtocol(tile, @protocol(Unadopted)));

    unsigned count = 9;
    Protocol **list = class_copyProtocolList(square, &count);
    CHECK_EQ(count, 2);
    CHECK(list[0] == @protocol(Extra) && list[1] == @protocol(Shape) && !list[2]);
    free(list);
    CHECK(!class_copyProtocolList(tile, &count) && count == 0);

    CHECK(!class_addProtocol(tile, @protocol(Named)));
    CHECK(class_addProtocol(tile, @protocol(Unadopted)));
    CHECK(!class_addProtocol(tile, @protocol(Unadopted)));
    CHECK(class_conformsToProtocol(tile, @protocol(Unadopted)));
    CHECK(!class_conformsToProtocol(square, @protocol(Unadopted)));

    list = protocol_copyProtocolList(@protocol(Shape), NULL);
    CHECK(list[0] == @protocol(Named) && !list[1]);
    free(list);
}

static void members(void) {
    Protocol *shape = @protocol(Shape);
    SEL selectors[2][2] = {{@selector(reset), @selector(draw)}, {@selector(unit), @selector(area)}};
    const char *properties[2][2] = {{"shade", "colour"}, {"corners", "name"}};
    for (int kind = 0; kind < 4; kind++) {
        BOOL required = kind / 2, instance = kind % 2;
        unsigned count, matches = 0;
        struct objc_method_description *list =
            protocol_copyMethodDescriptionList(shape, required, instance, &count);
        for (unsigned i = 0; i < count; i++)
            matches += sel_isEqual(list[i].name, selectors[required][instance]);
        CHECK(matches == 1 && !list[count].name && !list[count].types);
        free(list);
        for (int other = 0; other < 4; other++) {
            SEL selector = selectors[other / 2][other % 2];
            const char *property = properties[other / 2][other % 2];
            CHECK_EQ(!!protocol_getMethodDescription(shape, selector, required, instance).name,
                     other == kind);
            CHECK_EQ(!!protocol_getProperty(shape, property, required, instance), other == kind);
        }
    }
    CHECK_STR_EQ(protocol_getMethodDescription(shape, @selector(rename:), YES, YES).types,
                 "v24@0:8@16");
    CHECK_STR_EQ(_protocol_getMethodTypeEncoding(shape, @selector(rename:), YES, YES),
                 "v24@0:8@\"Text\"16");

    unsigned count = 9;
    CHECK(!protocol_copyPropertyList(shape, &count) && count == 0);
    objc_property_t *list = protocol_copyPropertyList2(shape, &count, NO, YES);
    CHECK(count == 1 && !list[1]);
    CHECK_STR_EQ(property_getName(list[0]), "colour");
    free(list);
}

static void as_objects(void) {
    Protocol *shape = @protocol(Shape);
    CHECK_PTR_EQ(objc_getProtocol("Shape"), shape);
    CHECK_STR_EQ(object_getClassName(shape), "Protocol");
    for (int i = 0; i < 3; i++) {
        objc_release(shape);
        [shape release];
    }
    CHECK(objc_retain(shape) == shape && [shape retain] == shape && [shape self] == shape);
    CHECK_STR_EQ([shape name], "Shape");
    CHECK([shape isEqual:shape] && ![shape isEqual:@protocol(Named)] && ![shape isEqual:nil]);
    CHECK(![shape isEqual:(id)objc_getClass("Square")]);
    CHECK([shape hash] != [@protocol(Named) hash]);
    CHECK([shape conformsTo:@protocol(Named)] && ![shape conformsTo:@protocol(Extra)]);
    CHECK([shape class] == objc_getClass("Protocol") && [shape isKindOfClass:[shape class]]);
    CHECK(![shape isKindOfClass:objc_getClass("Square")]);
    CHECK([shape respondsToSelector:@selector(name)] && ![shape respondsToSelector:@selector(area)]);
}

#define EMPTY(call) (count = 9, CHECK(!(call) && count == 0))

static void nil_arguments(void) {
    Protocol *shape = @protocol(Shape);
    unsigned count;
    EMPTY(class_copyProtocolList(Nil, &count));
    EMPTY(protocol_copyProtocolList(NULL, &count));
    EMPTY(protocol_copyPropertyList(NULL, &count));
    EMPTY(protocol_copyMethodDescriptionList(NULL, YES, YES, &count));
    CHECK_STR_EQ(protocol_getName(NULL), "nil");
    CHECK(!objc_getProtocol(NULL) && !objc_getProtocol("Missing"));
    CHECK(!protocol_isEqual(shape, NULL) && !protocol_conformsToProtocol(NULL, shape));
    CHECK(!protocol_conformsToProtocol(shape, NULL) && !class_conformsToProtocol(Nil, shape));
    CHECK(!class_addProtocol(Nil, shape) && !class_addProtocol(objc_getClass("Tile"), NULL));
    CHECK(!protocol_getMethodDescription(shape, NULL, YES, YES).name);
    CHECK(!protocol_getMethodDescription(NULL, @selector(area), YES, YES).types);
    CHECK(!protocol_getProperty(shape, NULL, YES, YES));
}

int main(void) {
    conformance();
    members();
    as_objects();
    nil_arguments();
}
