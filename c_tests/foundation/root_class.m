// uses: base
// variant: clang-19 abi-2.2
#include "test.h"

#include <arcrt/Base.h>
#include <objc/objc-arc.h>

@protocol Inner
@end
@protocol Outer <Inner>
@end
@protocol Unrelated
@end

static volatile int deaths, allocations, retains;

@interface Animal : NSObject <Outer>
@end
@implementation Animal
- (id)second:(id)first of:(id)second {
    return first ? second : nil;
}
- (id)echo:(id)value {
    return value;
}
- (void)dealloc {
    deaths++;
    [super dealloc];
}
@end

@interface Dog : Animal
@end
@implementation Dog
+ (instancetype)allocWithZone:(NSZone *)zone {
    allocations++;
    return [super allocWithZone:zone];
}
- (instancetype)retain {
    retains++;
    return [super retain];
}
@end

static void counts(void) {
    Animal *animal = [Animal new];
    CHECK_PTR_EQ([animal retain], animal);
    CHECK_EQ([animal retainCount], 2);
    @autoreleasepool {
        [animal autorelease];
        CHECK_EQ([animal retainCount], 2);
    }
    CHECK_EQ([animal retainCount], 1);
    [animal release];
    CHECK_EQ(deaths, 1);
}

static void overrides_are_honoured(void) {
    [[[Dog alloc] init] release];
    Dog *dog = [Dog new];
    CHECK_EQ(allocations, 2);
    objc_release(objc_retain(dog));
    CHECK_EQ(retains, 1);
    id weak;
    objc_initWeak(&weak, dog);
    CHECK_PTR_EQ(objc_loadWeakRetained(&weak), dog);
    [dog release];
    [dog release];
    CHECK_PTR_EQ(objc_loadWeakRetained(&weak), nil);
    objc_destroyWeak(&weak);
    CHECK_EQ(deaths, 3);
}

static void classes_are_objects(void) {
    id class = [Animal class];
    CHECK_PTR_EQ([[[class retain] autorelease] self], class);
    [class release];
    CHECK([class retainCount] == NSUIntegerMax);
    CHECK([class copy] == class && [class mutableCopy] == class && [class init] == class);
    CHECK([class allowsWeakReference] && [class retainWeakReference]);
    CHECK([class isKindOfClass:[NSObject class]] && ![class isKindOfClass:class]);
    CHECK([class isMemberOfClass:object_getClass(class)] && ![class isMemberOfClass:class]);
    CHECK([class respondsToSelector:@selector(new)] &&
          ![class respondsToSelector:@selector(echo:)]);
    CHECK([class superclass] == [NSObject class] && [NSObject superclass] == Nil);
    CHECK_STR_EQ([[class debugDescription] UTF8String], "Animal");
}

static void introspection(void) {
    Dog *dog = [[Dog new] autorelease];
    CHECK([dog class] == [Dog class] && [dog superclass] == [Animal class]);
    CHECK([dog isKindOfClass:[Animal class]] && ![dog isMemberOfClass:[Animal class]]);
    CHECK([dog isMemberOfClass:[Dog class]] && ![dog isKindOfClass:Nil] && ![dog isProxy]);
    CHECK([Dog isSubclassOfClass:[Animal class]] && ![Animal isSubclassOfClass:[Dog class]]);
    CHECK([dog conformsToProtocol:@protocol(Inner)] &&
          [Dog conformsToProtocol:@protocol(NSObject)]);
    CHECK(![dog conformsToProtocol:@protocol(Unrelated)] && ![dog conformsToProtocol:nil]);
    id protocol = @protocol(Inner);
    CHECK([protocol isKindOfClass:[NSObject class]] && ![protocol isProxy]);
    CHECK([[protocol description] length] > 0);
    CHECK([dog respondsToSelector:@selector(echo:)] && ![dog respondsToSelector:@selector(new)]);
    CHECK([Dog instancesRespondToSelector:@selector(echo:)] && ![dog respondsToSelector:NULL]);
    CHECK([dog methodForSelector:@selector(echo:)] ==
          [Animal instanceMethodForSelector:@selector(echo:)]);
    CHECK_PTR_EQ([dog performSelector:@selector(class)], [Dog class]);
    CHECK_PTR_EQ([dog performSelector:@selector(echo:) withObject:@"a"], @"a");
    CHECK_PTR_EQ([dog performSelector:@selector(second:of:) withObject:@"a" withObject:@"b"], @"b");
    CHECK([dog isEqual:dog] && ![dog isEqual:[Dog class]] && [dog hash] == (NSUInteger)dog);

    char expected[64];
    snprintf(expected, sizeof expected, "<Dog: %p>", (void *)dog);
    CHECK_STR_EQ([[dog debugDescription] UTF8String], expected);
    CHECK_STR_EQ([NSStringFromSelector(@selector(second:of:)) UTF8String], "second:of:");
    CHECK(!NSStringFromSelector(NULL) && !NSStringFromClass(Nil));
}

static void refuse(void) {
    @autoreleasepool {
        [[Animal new] doesNotRecognizeSelector:@selector(fly)];
    }
}

static void copy_without_protocol(void) {
    @autoreleasepool {
        [[Animal new] copy];
    }
}

@interface Designated : NSObject
- (instancetype)initWithCount:(NSUInteger)count NS_DESIGNATED_INITIALIZER;
@end

int main(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], "refuse") == 0) refuse();
    Outcome halted = run_self("refuse", "OBJC_DEBUG_DONT_CRASH=YES", NULL);
    CHECK_EXITED(halted, 1);
    CHECK_CONTAINS(halted.err, "-[Animal fly]");

    @autoreleasepool {
        counts();
        overrides_are_honoured();
        classes_are_objects();
        introspection();
    }
    CHECK_FATAL(refuse, "-[Animal fly]", "unrecognized selector");
    CHECK_FATAL(copy_without_protocol, "Animal", "copyWithZone:");
}
