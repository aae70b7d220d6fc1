// uses: base
// skip: asan (it moves local variables off the stack)
#include "test.h"

#include <arcrt.h>
#include <arcrt/Base.h>
#include <objc/objc-internal.h>
#include <pthread.h>

static const char *describe(const void *value) {
    FILE *capture = tmpfile();
    int saved = dup(STDERR_FILENO);
    dup2(fileno(capture), STDERR_FILENO);
    arcrt_describe((id)value);
    dup2(saved, STDERR_FILENO);
    close(saved);
    return test_take_text(capture);
}

static const char *text(NSString *format, const void *first, const void *second) {
    return [[NSString stringWithFormat:format, first, second] UTF8String];
}

static const char *last_description;

@interface Item : NSObject
@end
@implementation Item
- (void)dealloc {
    last_description = describe(self);
    [super dealloc];
}
@end

static void tagged(void) {
    CHECK_CONTAINS(describe(nil), "objc[", "]: nil\n");
    _objc_registerTaggedPointerClass(200, [Item class]);
    CHECK_CONTAINS(describe(_objc_makeTaggedPointer(200, 0xabc)), "(class Item) is tagged",
                   "tag 200, payload 0xabc\n");
    CHECK_CONTAINS(describe(_objc_makeTaggedPointer(1, 5)), "no class", "tag 1, payload 0x5\n");
    CHECK_CONTAINS(describe(@""), "small-object tag 4, payload 0x0\n");
}

static void instance(void) {
    Item *item = [Item new];
    CHECK_CONTAINS(describe(item), "(class Item) is on the heap", "count: 1 =", "weak variables: 0",
                   "associations: 0");
    id weak[6];
    static char key;
    for (int i = 0; i < 6; i++) objc_initWeak(&weak[i], item);
    objc_setAssociatedObject(item, &key, (id)0x1000, OBJC_ASSOCIATION_ASSIGN);
    for (int i = 0; i < 299; i++) [item retain];

    const char *found = describe(item);
    CHECK_CONTAINS(found, "weak variables: 6", text(@"at %p\n    at %p\n", &weak[4], &weak[5]),
                   "associations: 1", text(@"key %p: %p, not retained", &key, (void *)0x1000));
    if (test_mode_is("raw-isa")) {
        CHECK_CONTAINS(found, "a raw class pointer", "count: 300 = 1 + 299 in the side table");
    } else {
        CHECK_CONTAINS(
            found,
            text(@"nonpointer 1, has_assoc 1, has_cxx_dtor 0, class %p, magic", [Item class], NULL),
            "weakly_referenced 1, deallocating 0, has_sidetable_rc 1, extra_rc 172",
            "count: 300 = 172 inline + 128 in the side table");
    }
    CHECK_EQ([item retainCount], 300);
    for (int i = 0; i < 300; i++) [item release];
    CHECK_CONTAINS(last_description, "count: 0, it is deallocating");
    for (int i = 0; i < 6; i++) objc_destroyWeak(&weak[i]);
}

static void *describe_there(void *value) { return (void *)describe(value); }

static void *describe_own_block(void *captured) {
    pthread_t thread;
    void *found = NULL;
    CHECK(pthread_create(&thread, NULL, describe_there,
                         ^{
                             return captured;
                         }) == 0 &&
          pthread_join(thread, &found) == 0);
    return found;
}

static void other_kinds(void) {
    CHECK_CONTAINS(describe([Item class]), "is the class Item, in static data", "count: none");
    CHECK_CONTAINS(describe(object_getClass([NSObject class])), "is the metaclass of NSObject");
    CHECK_CONTAINS(describe(objc_allocateClassPair([Item class], "Unfinished", 0)),
                   "the class Unfinished, on the heap");
    CHECK_CONTAINS(describe(@protocol(NSObject)), "(class Protocol) is in static data");
    CHECK_CONTAINS(describe(@"a constant string"), "(class NSConstantString) is in static data",
                   "count: none");

    Class raw[2] = {[Item class]};
    CHECK_CONTAINS(describe(raw), "(class Item) is on the stack", "a raw class pointer",
                   "count: 1 = 1 + 0");
    int captured = 1;
    int (^block)(void) = ^{
        return captured;
    };
    CHECK_CONTAINS(describe(^{
                   }),
                   "GlobalBlock) is in static data");
    CHECK_CONTAINS(describe(block), "StackBlock) is on the stack", "count: none");
    CHECK_CONTAINS(describe([[block copy] autorelease]), "MallocBlock) is on the heap",
                   "count: 1, in the block");

    pthread_t thread;
    void *found = NULL;
    CHECK(pthread_create(&thread, NULL, describe_own_block, NULL) == 0 &&
          pthread_join(thread, &found) == 0);
    CHECK_CONTAINS(found, "is on the stack");
}

static void not_objects(void) {
    CHECK_CONTAINS(describe((void *)16), "0x10 is not an object", "cannot be read");
    static uintptr_t zeros[32];
    uintptr_t words[] = {0, 0x1000, UINTPTR_MAX, (uintptr_t)zeros};
    for (int i = 0; i < 4; i++)
        CHECK_CONTAINS(describe(&words[i]), "is not an object", "leads to no class");
}

int main(void) {
    @autoreleasepool {
        tagged();
        instance();
        other_kinds();
        not_objects();
    }
}
