// Lost objects whose cause the evidence picks, and those that tables and other leaks must not hide.
// uses: foundation
// library: parts/gnustep-registries.m
// cflags: -fexceptions -fobjc-exceptions
// checks: own
// skip: static (its library needs the shared runtime)
#include "parts/leaks.h"
#include "parts/registries.h"
#include <Foundation/Foundation.h>

@interface Book : NSObject {
  @public
    id _title, _window;
}
@end

static id volatile windows[4];

@implementation Book
- (id)init {
    _title = [NSObject new];
    return self;
}
- (id)initWithReplacement {
    [self release];
    id other = GUILTY([[Book alloc] init]);
    NO_TAIL_CALL;
    return other;
}
- (id)title {
    id title = GUILTY([_title retain]);
    NO_TAIL_CALL;
    return title;
}
- (void)show {
    NSMutableArray *window = _window = [NSMutableArray new];
    [window addObject:self];
    windows[0] = window;
}
- (void)dealloc {
    [_title release];
    [super dealloc];
}
@end

@interface Shelf : NSObject <NSCopying>
@end

@implementation Shelf
- (id)copyWithZone:(__attribute__((unused)) NSZone *)zone {
    id copy = [Shelf new];
    NO_TAIL_CALL;
    return copy;
}
@end

// Its dealloc releases the copy that it asked for, and no one else's reference.
@interface Reader : NSObject {
  @public
    id _shelf;
}
@end

@implementation Reader
+ (id)newWithShelf:(Shelf *)shelf {
    Reader *reader = [Reader new];
    reader->_shelf = [shelf retain];
    return reader;
}
- (id)initWithShelf:(Shelf *)shelf {
    _shelf = [shelf copyWithZone:NULL];
    return self;
}
- (void)dealloc {
    [_shelf release];
    [super dealloc];
}
@end

OWN_FRAME static void keep_shelf(Reader *reader) {
    GUILTY([reader->_shelf retain]);
    NO_TAIL_CALL;
}

OWN_FRAME static void beside_a_copy(void) {
    Reader *reader = [[Reader alloc] initWithShelf:[[Shelf new] autorelease]];
    keep_shelf(reader);
    [reader release];
    NO_TAIL_CALL;
}

OWN_FRAME static void beside_a_class_method(void) {
    Shelf *shelf = [[Shelf new] autorelease];
    Reader *early = [Reader new];
    early->_shelf = shelf;
    keep_shelf(early);
    early->_shelf = nil;
    [early release];
    [[Reader newWithShelf:shelf] release];
    NO_TAIL_CALL;
}

OWN_FRAME static void getter(void) {
    Book *book = [Book new];
    [book title];
    [book release];
    NO_TAIL_CALL;
}

OWN_FRAME static void ignored_init(void) {
    (void)[[Book alloc] initWithReplacement];
    NO_TAIL_CALL;
}

OWN_FRAME static void raise_one(void) {
    NSException *exception = GUILTY([[NSException alloc] initWithName:@"Bad" reason:@"field" userInfo:nil]);
    [exception raise];
    NO_TAIL_CALL;
}

OWN_FRAME static void raised(void) {
    @try {
        raise_one();
    } @catch (NSException *exception) {
    }
}

OWN_FRAME static void in_a_table(void) {
    static NSHashTable *volatile observers;
    observers = [NSHashTable new];
    [observers addObject:GUILTY([Book new])];
    NO_TAIL_CALL;
}

OWN_FRAME static void inside_another(void) {
    Book *book = GUILTY([Book new]);
    GUILTY([book->_title retain]);
    NO_TAIL_CALL;
}

OWN_FRAME static void no_leak(void) {
    [[NSApplication sharedApplication] setDelegate:[Book new]];
    Book *book = [Book new];
    [book show];
    [book release];
    @try {
        [[NSException exceptionWithName:@"Bad" reason:@"field" userInfo:nil] raise];
    } @catch (NSException *exception) {
    }
}

OWN_FRAME static void terminated(void) {
    [[NSApplication sharedApplication] setDelegate:[Book new]];
    [[NSApplication sharedApplication] terminate];
    NO_TAIL_CALL;
}

OWN_FRAME static void beside_a_handler(void) {
    [GUILTY([NSObject new]) hash];
    @try {
        [NSException raise:@"Bad" format:@"field"];
    } @catch (NSException *exception) {
    }
    NO_TAIL_CALL;
}

int main(int argc, char **argv) {
    @autoreleasepool {
        PLAY_IF_NAMED(getter);
        PLAY_IF_NAMED(beside_a_class_method);
        PLAY_IF_NAMED(beside_a_copy);
        PLAY_IF_NAMED(ignored_init);
        PLAY_IF_NAMED(raised);
        PLAY_IF_NAMED(in_a_table);
        PLAY_IF_NAMED(inside_another);
        PLAY_IF_NAMED(no_leak);
        PLAY_IF_NAMED(terminated);
        PLAY_IF_NAMED(beside_a_handler);
    }
    CHECK_SILENT(no_leak);
    CHECK_SILENT(terminated);
    CHECK_LACKS(leaks_of("beside_a_handler", 0, 1), "exception");
    CHECK_WARNING(getter, "at -[Book title]", "That getter retains what it returns");
    CHECK_WARNING(beside_a_copy, "Shelf was never released", "at keep_shelf");
    CHECK_WARNING(beside_a_class_method, "Shelf was never released", "at keep_shelf");
    CHECK_WARNING(ignored_init, "at -[Book initWithReplacement]", "in place of its receiver");
    CHECK_WARNING(raised, "NSException was never released", "at raise_one", "Raising an exception does not release it");
    CHECK_WARNING(in_a_table, "Book was never released, and nothing owns it");
    CHECK_CONTAINS(leaks_of("inside_another", 0, 2), "Book was never released", "NSObject was never released");
}
