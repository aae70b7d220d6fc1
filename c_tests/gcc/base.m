// Debian's GNUstep Base: its forwarding, its observing, and the functions that both define.
// gcc: base
#include "test.h"
#import <Foundation/Foundation.h>

@interface Note : NSObject {
@public
    NSString *title;
    int changes;
}
@property(retain) NSString *title;
@end
@implementation Note
@synthesize title;
- (void)observeValueForKeyPath:(NSString *)path ofObject:(id)object change:(NSDictionary *)change context:(void *)context {
    changes++;
}
- (void)dealloc {
    [title release];
    [super dealloc];
}
@end

@interface Agent : NSProxy {
@public
    id target;
}
@end
@implementation Agent
- (NSMethodSignature *)methodSignatureForSelector:(SEL)selector { return [target methodSignatureForSelector:selector]; }
- (void)forwardInvocation:(NSInvocation *)call { [call invokeWithTarget:target]; }
@end

static void getters_use_the_pools_of_base(Note *note) {
    NSString *title = [[NSMutableString alloc] initWithString:@"title"];
    note.title = title;
    NSAutoreleasePool *pool = [NSAutoreleasePool new];
    CHECK_EQ([note.title retainCount], 3);
    [pool release];
    CHECK_EQ([title retainCount], 2);
    [title release];
}

static void a_copy_has_the_header_of_base(Note *note) {
    Note *copy = (Note *)NSCopyObject(note, 0, NULL);
    [copy->title retain];
    CHECK_EQ([[copy retain] retainCount], 2);
    [copy release], [copy release];
    [[[[NSNumberFormatter new] autorelease] copy] release];
}

int main(void) {
    NSAutoreleasePool *pool = [NSAutoreleasePool new];
    Note *note = [[Note new] autorelease];
    getters_use_the_pools_of_base(note);
    a_copy_has_the_header_of_base(note);

    Agent *agent = [[Agent alloc] autorelease];
    agent->target = note;
    [note addObserver:note forKeyPath:@"title" options:0 context:NULL];
    [(Note *)agent setTitle:@"forwarded"];
    [note removeObserver:note forKeyPath:@"title"];
    CHECK(note->changes == 1 && [[note valueForKey:@"title"] isEqual:@"forwarded"]);

    NSMutableArray *array = [NSMutableArray arrayWithObjects:@"a", @"b", nil];
    NSString *name = nil;
    @try {
        for (id item in array) [array addObject:item];
    } @catch (NSException *exception) {
        name = [exception name];
    }
    CHECK([name isEqual:NSGenericException]);
    CHECK([array conformsToProtocol:NSProtocolFromString(@"NSCopying")]);
    [pool release];
}
