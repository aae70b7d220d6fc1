// Every call that a program may make in a loop and that both runtimes have, beyond those in paths.m
// and sends.m. A word on the command line keeps the cases whose names contain it.
#include "support/measure.h"
#include "support/root.h"
#include <Block.h>
#include <objc/blocks_runtime.h>
#include <objc/encoding.h>
#include <objc/objc-arc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH = 2000 };

@protocol Identified
- (long)identifier;
@end
@protocol Stored <Identified>
@property(readonly) long revision;
- (void)storeIn:(id)store at:(long)index;
@end
@protocol Printed
@end
@protocol Absent
@end

@interface Entity : Root <Stored, Printed>
@property(readonly) long revision;
@end
@implementation Entity
+ (long)version { return 1; }
- (long)identifier { return 1; }
- (void)storeIn:(id)store at:(long)index { (void)store, (void)index; }
- (long)left { return 1; }
- (long)right { return 2; }
@end

typedef struct { double x, y, width, height; } Frame;

@interface Record : Entity <Printed>
@property(nonatomic, retain) id owner;
@property(nonatomic, copy) id title;
@property(atomic) Frame frame;
@property(nonatomic) int value;
@end
@implementation Record
- (id)copy { return objc_retain(self); }
- (id)copyWithZone:(void *)zone { return (void)zone, objc_retain(self); }
- (long double)weight { return 1; }
@end

static long one(void) { return 1; }

static BOOL catches(id object) {
    @try {
        @throw object;
    } @catch (Entity *caught) {
        return YES;
    }
}

static void free_list(void *list) {
    require(list, "there is a copy");
    free(list);
}

static const char *wanted;

// The expression must be true. `i` counts the calls.
#define TIME(name, ...) \
    if (strstr(name, wanted)) { \
        timed = ^(long count) { \
            for (long i = 0; i < count; i++) { \
                __asm__ volatile("" ::: "memory"); \
                if (!(__VA_ARGS__)) require(false, name " succeeds"); \
            } \
        }; \
        print_cost(name, "ns", best_time(run_timed, BATCH), 0); \
    }
#define CALL(function, ...) TIME("`" #function "`", function(__VA_ARGS__))
#define CALL_FOR_NOTHING(function, ...) TIME("`" #function "`", (function(__VA_ARGS__), true))
#define COPY(function, ...) TIME("`" #function "`", (free_list(function(__VA_ARGS__)), true))

static void (^timed)(long count);
static void run_timed(long count) { timed(count); }

static Class class;
static Record *record, *other;
static unsigned listed;

static void classes(void) {
    CALL(object_getClass, record)
    CALL(object_getClassName, record)
    CALL(object_getIndexedIvars, record)
    CALL(object_setClass, record, class)
    CALL(class_getName, class)
    CALL(class_getSuperclass, class)
    CALL(class_isMetaClass, object_getClass(class))
    CALL(class_getInstanceSize, class)
    CALL_FOR_NOTHING(class_getVersion, class)
    CALL(objc_getClass, "Record")
    CALL(objc_lookUpClass, "Record")
    static char buffer[8];
    TIME("`objc_lookUpClass`, by names in one buffer", objc_lookUpClass(memcpy(buffer, i & 1 ? "Record" : "Entity", 7)))
    TIME("`objc_lookUpClass`, in vain", !objc_lookUpClass("NoSuchRecord"))
    TIME("`objc_getClass`, in vain", !objc_getClass("NoSuchRecord"))
    CALL(objc_getMetaClass, "Record")
    CALL(objc_getClassList, NULL, 0)
    COPY(objc_copyClassList, &listed)
    TIME("make, use and dispose of a class", ({
        static char name[] = "Passing 0000000";
        for (char *digit = name + sizeof name - 2; ++*digit > '9'; digit--) *digit = '0';
        Class made = objc_allocateClassPair(class, name, 0);
        class_addIvar(made, "extra", 8, 3, "q");
        class_addMethod(made, @selector(left), (IMP)(void *)one, "q16@0:8");
        objc_registerClassPair(made);
        bool responds = [made version] && class_respondsToSelector(made, @selector(left));
        objc_disposeClassPair(made);
        responds;
    }))
}

static void selectors(void) {
    SEL selector = @selector(storeIn:at:), typed = method_getName(class_getInstanceMethod(class, selector));
    CALL(sel_getName, selector)
    CALL(sel_registerName, "storeIn:at:")
    CALL(sel_registerTypedName_np, "storeIn:at:", "v32@0:8@16q24")
    CALL(sel_getType_np, typed)
    CALL(sel_isEqual, selector, typed)
    TIME("`sel_isEqual`, of two names", !sel_isEqual(selector, @selector(left)))
    CALL(sel_copyTypes_np, "storeIn:at:", (const char *[4]){0}, 4)
}

static void methods(void) {
    SEL selector = @selector(storeIn:at:);
    Method method = class_getInstanceMethod(class, selector);
    Method left = class_getInstanceMethod(class, @selector(left));
    Method right = class_getInstanceMethod(class, @selector(right));
    IMP code[] = {method_getImplementation(left), method_getImplementation(right)}, *codes = code;
    CALL(class_respondsToSelector, class, selector)
    TIME("`class_respondsToSelector`, in vain", !class_respondsToSelector(class, @selector(absent)))
    CALL(class_getInstanceMethod, class, selector)
    TIME("`class_getInstanceMethod`, in vain", !class_getInstanceMethod(class, @selector(absent)))
    CALL(class_getClassMethod, class, @selector(version))
    CALL(class_getMethodImplementation, class, selector)
    CALL(objc_msg_lookup, record, selector)
    CALL(objc_msg_lookup_sender, &record, selector, nil)
    CALL(objc_slot_lookup_version, &record, selector, &(uint64_t){0})
    CALL(objc_get_slot2, class, selector, &(uint64_t){0})
    CALL(objc_get_slot, class, selector)
    TIME("`objc_msgSend_stret`", [record frame].width == 0)
    TIME("`objc_msgSend_fpret`", [record weight] == 1)
    COPY(class_copyMethodList, class, &listed)
    CALL(method_getName, method)
    CALL(method_getImplementation, method)
    CALL(method_getTypeEncoding, method)
    CALL(method_getNumberOfArguments, method)
    CALL_FOR_NOTHING(method_getReturnType, method, (char[16]){0}, 16)
    CALL_FOR_NOTHING(method_getArgumentType, method, 3, (char[16]){0}, 16)
    COPY(method_copyReturnType, method)
    COPY(method_copyArgumentType, method, 3)
    TIME("`method_setImplementation`, then send", method_setImplementation(left, codes[i & 1]) && [record left])
    TIME("`method_exchangeImplementations`, then send", (method_exchangeImplementations(left, right), [record left]))
    TIME("`class_replaceMethod`, then send",
         class_replaceMethod([Entity class], @selector(left), codes[i & 1], "q16@0:8") && [record left])
    TIME("`class_addMethod`, in vain", !class_addMethod(class, @selector(value), codes[0], "i16@0:8"))
    for (int made = 0; made < 1000; made++) {
        char name[24];
        snprintf(name, sizeof name, "Idle%d", made);
        Class idle = objc_allocateClassPair([Entity class], name, 0);
        objc_registerClassPair(idle);
        require([idle version], "the subclass is initialised");
    }
    TIME("exchange and send, above 1,000 subclasses that never sent it",
         (method_exchangeImplementations(left, right), [record left]))
    TIME("throw and catch", catches(record))
}

static void ivars(void) {
    Ivar owner = class_getInstanceVariable(class, "_owner");
    CALL(class_getInstanceVariable, class, "_value")
    char *name = strdup("_value");
    TIME("`class_getInstanceVariable`, by a name that is no literal", class_getInstanceVariable(class, name))
    COPY(class_copyIvarList, class, &listed)
    CALL(ivar_getName, owner)
    CALL(ivar_getOffset, owner)
    CALL(ivar_getTypeEncoding, owner)
    CALL_FOR_NOTHING(object_setIvar, other, owner, record)
    CALL(object_getIvar, other, owner)
    object_setIvar(other, owner, nil);
    TIME("`object_copy`, then dispose", !object_dispose(object_copy(other, class_getInstanceSize(class))))
}

static void properties(void) {
    objc_property_t title = class_getProperty(class, "title");
    CALL(class_getProperty, class, "value")
    TIME("`class_getProperty`, in vain", !class_getProperty(class, "absent"))
    COPY(class_copyPropertyList, class, &listed)
    CALL(property_getName, title)
    CALL(property_getAttributes, title)
    COPY(property_copyAttributeValue, title, "V")
    COPY(property_copyAttributeList, title, &listed)
    TIME("nonatomic setter", (other.owner = i & 1 ? record : nil, true))
    TIME("copying setter", (other.title = record, true))
    TIME("atomic structure setter", (other.frame = (Frame){i, 0, 0, 0}, true))
}

static void protocols(void) {
    Protocol *stored = @protocol(Stored), *identified = @protocol(Identified), *absent = @protocol(Absent);
    CALL(objc_getProtocol, "Stored")
    CALL(protocol_getName, stored)
    CALL(protocol_isEqual, stored, stored)
    CALL(protocol_conformsToProtocol, stored, identified)
    TIME("`protocol_conformsToProtocol`, in vain", !protocol_conformsToProtocol(stored, absent))
    CALL(class_conformsToProtocol, class, identified)
    TIME("`class_conformsToProtocol`, in vain", !class_conformsToProtocol(class, absent))
    TIME("`protocol_getMethodDescription`", protocol_getMethodDescription(stored, @selector(storeIn:at:), YES, YES).name)
    CALL(protocol_getProperty, stored, "revision", YES, YES)
    COPY(class_copyProtocolList, class, &listed)
    COPY(protocol_copyProtocolList, stored, &listed)
    COPY(protocol_copyPropertyList, stored, &listed)
    COPY(protocol_copyMethodDescriptionList, stored, YES, YES, &listed)
}

static void encodings(void) {
    const char *frame = @encode(Frame);
    TIME("`objc_sizeof_type`, of an integer", objc_sizeof_type("i"))
    TIME("`objc_sizeof_type`, of a structure", objc_sizeof_type(frame))
    TIME("`objc_alignof_type`, of an integer", objc_alignof_type("i"))
    TIME("`objc_alignof_type`, of a structure", objc_alignof_type(frame))
    CALL(objc_promoted_size, "i")
    TIME("`objc_skip_typespec`, of an object", objc_skip_typespec("@16"))
    TIME("`objc_skip_typespec`, of a structure", objc_skip_typespec(frame))
    CALL(objc_skip_argspec, "@16q24")
    CALL(objc_skip_type_qualifiers, "r*")
    CALL(objc_get_type_qualifiers, "r*")
    TIME("walk a structure's members", ({
        struct objc_struct_layout layout;
        int members = 0;
        objc_layout_structure(frame, &layout);
        while (objc_layout_structure_next_member(&layout)) members++;
        members == 4;
    }))
}

static void blocks_and_references(void) {
    static id weak, copied;
    id captured = record;
    long (^block)(id) = Block_copy(^long(id self) { return self == captured; });
    CALL(_Block_signature, block)
    TIME("`imp_implementationWithBlock`, then remove", imp_removeBlock(imp_implementationWithBlock((id)block)))
    TIME("copy and release a block with a `__block` variable", ({
        __block long total = i;
        Block_release(Block_copy(^{ return ++total; }));
        true;
    }))
    CALL(object_getRetainCount_np, record)
    objc_setAssociatedObject(record, &weak, other, OBJC_ASSOCIATION_RETAIN_NONATOMIC);
    CALL(objc_getAssociatedObject, record, &weak)
    CALL_FOR_NOTHING(objc_setAssociatedObject, record, &weak, other, OBJC_ASSOCIATION_RETAIN_NONATOMIC)
    objc_initWeak(&weak, other);
    CALL(objc_storeWeak, &weak, i & 1 ? record : other)
    TIME("`objc_copyWeak`, then destroy", (objc_copyWeak(&copied, &weak), objc_destroyWeak(&copied), true))
    TIME("`objc_moveWeak`, there and back", (objc_moveWeak(&copied, &weak), objc_moveWeak(&weak, &copied), true))
    TIME("`object_addMethod_np` on a new object", ({
        id observed = [Record new];
        bool is_added = object_addMethod_np(observed, @selector(left), (IMP)(void *)one, "q16@0:8");
        objc_release(observed);
        is_added;
    }))
}

int main(int argc, char **argv) {
    wanted = argc > 1 ? argv[1] : "";
    class = [Record class];
    record = [Record new], other = [Record new];
    classes();
    selectors();
    methods();
    ivars();
    properties();
    protocols();
    encodings();
    blocks_and_references();
}
