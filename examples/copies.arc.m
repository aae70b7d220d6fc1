// Which copies share an object, and which make a new one.
// uses: base
#include <arcrt/Base.h>
#include <stdio.h>

@interface Note : NSObject <NSCopying>
@property(strong) NSMutableString *text;
@end

@implementation Note

// A shallow copy: the new note shares the text.
- (id)copyWithZone:(NSZone *)zone {
    Note *copy = [[[self class] allocWithZone:zone] init];
    copy.text = self.text;
    return copy;
}

- (Note *)deepCopy {
    Note *copy = [self copy];
    copy.text = [self.text mutableCopy];
    return copy;
}

@end

static void compare(const char *title, id original, id copy) {
    printf("%-24s %s\n", title, copy == original ? "the same object" : "a new object");
}

int main(void) {
    @autoreleasepool {
        NSString *fixed = [NSString stringWithFormat:@"a shopping %@", @"list"];
        NSMutableString *changing = [fixed mutableCopy];
        compare("[immutable copy]", fixed, [fixed copy]);
        compare("[immutable mutableCopy]", fixed, [fixed mutableCopy]);
        compare("[mutable copy]", changing, [changing copy]);
        compare("[mutable mutableCopy]", changing, [changing mutableCopy]);

        Note *note = [Note new];
        note.text = changing;
        Note *shallow = [note copy], *deep = [note deepCopy];
        [note.text appendString:@", changed"];
        printf("shallow copy: %s\ndeep copy:    %s\n", shallow.text.UTF8String,
               deep.text.UTF8String);
    }
}
