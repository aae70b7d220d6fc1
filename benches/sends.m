// Message sends: to one method, to 1,000 selectors spread over 100 classes, to super, and to a
// tagged pointer.
#include "support/measure.h"
#include "support/root.h"
#include <objc/message.h>
#include <stdio.h>
#include <stdlib.h>

enum { CLASSES = 100, SELECTORS = 1000, SITES = 4000, BATCH = 10 * SITES, SMALL_OBJECT_TAG = 1 };

@interface Parent : Root
- (long)one;
@end
@implementation Parent
- (long)one { return 1; }
@end

@interface Child : Parent
- (long)askSuper:(long)count;
@end
@implementation Child
- (long)askSuper:(long)count {
    long total = 0;
    while (count--) total += [super one];
    return total;
}
@end

@interface Small : Parent
@end
@implementation Small
@end

static Child *child;
static struct {
    id receiver;
    SEL selector;
} sites[SITES];

static void ask(Parent *receiver, long count) {
    long total = 0;
    for (long i = 0; i < count; i++) total += [receiver one];
    require(total == count, "each send reaches its method");
}

static void send_to_object(long count) { ask(child, count); }
static void send_to_tagged(long count) { ask((id)(uintptr_t)(42 << 3 | SMALL_OBJECT_TAG), count); }

static void send_to_super(long count) {
    require([child askSuper:count] == count, "each send reaches its method");
}

static void send_from_sites(long count) {
    long (*send)(id, SEL) = (long (*)(id, SEL))(void *)objc_msgSend, total = 0;
    for (long done = 0; done < count; done += SITES) {
        for (int i = 0; i < SITES; i++) total += send(sites[i].receiver, sites[i].selector);
    }
    require(total == count, "each send reaches its method");
}

// Selector s belongs to class s % CLASSES, or, if `inherited`, to a superclass of them all.
static void make_sites(bool inherited) {
    Method one = class_getInstanceMethod([Parent class], @selector(one));
    Class classes[CLASSES];
    id receivers[CLASSES];
    SEL selectors[SELECTORS];
    char name[40];
    for (int i = 0; i < CLASSES; i++) {
        snprintf(name, sizeof name, "%s%d", inherited ? "Heir" : "Owner", i);
        classes[i] = objc_allocateClassPair([Parent class], name, 0);
        objc_registerClassPair(classes[i]);
        receivers[i] = [classes[i] new];
    }
    for (int i = 0; i < SELECTORS; i++) {
        snprintf(name, sizeof name, "%s%d", inherited ? "inherited" : "own", i);
        selectors[i] = sel_registerName(name);
        class_addMethod(inherited ? [Parent class] : classes[i % CLASSES], selectors[i],
                        method_getImplementation(one), method_getTypeEncoding(one));
    }
    for (int i = 0; i < SITES; i++) {
        int selector = rand() % SELECTORS;
        sites[i].selector = selectors[selector];
        sites[i].receiver = receivers[(inherited ? rand() : selector) % CLASSES];
    }
}

int main(void) {
    child = [Child new];
    require(objc_registerSmallObjectClass_np([Small class], SMALL_OBJECT_TAG), "the tag is free");
    print_cost("send to one method", "ns", best_time(send_to_object, BATCH), 0);
    print_cost("send to super", "ns", best_time(send_to_super, BATCH), 0);
    print_cost("send to a tagged pointer", "ns", best_time(send_to_tagged, BATCH), 0);
    make_sites(false);
    print_cost("send 1,000 selectors, 10 to each of 100 classes", "ns",
               best_time(send_from_sites, BATCH), 0);
    make_sites(true);
    print_cost("send 1,000 inherited selectors to 100 classes", "ns",
               best_time(send_from_sites, BATCH), 0);
}
