// Key-value coding and sort descriptors.
// uses: foundation
// variant: gnustep
#include "parts/show.h"

@interface Person : NSObject {
  @public
    NSString *_secret;
    short level;
}
@property(nonatomic, copy) NSString *name;
@property(nonatomic) int age;
@property(nonatomic) double height;
@property(nonatomic) float weight;
@property(nonatomic) signed char mood;
@property(nonatomic) unsigned long long serial;
@property(nonatomic, getter=isActive) BOOL active;
@property(nonatomic) NSRange span;
@property(nonatomic) Person *friend;
@property(nonatomic) NSArray *tags;
@end

@implementation Person
- (NSString *)getTitle { return @"from getTitle"; }
- (NSString *)title { return @"from title"; }
- (NSString *)description { return _name; }
@end

@interface Lenient : Person
@end

@implementation Lenient
+ (BOOL)accessInstanceVariablesDirectly { return NO; }
- (id)valueForUndefinedKey:(NSString *)key { return [@"no " stringByAppendingString:key]; }
- (void)setValue:(id)value forUndefinedKey:(NSString *)key { self.name = key; }
- (void)setNilValueForKey:(NSString *)key { self.age = -1; }
@end

static Person *person(NSString *name, int age, NSArray *tags) {
    Person *made = [Person new];
    [made setValuesForKeysWithDictionary:@{@"name" : name, @"age" : @(age), @"tags" : tags}];
    return made;
}

static void objects(void) {
    Person *p = person(@"Ann", 31, @[]);
    NSDictionary *values = @{@"height" : @1.75, @"weight" : @60.5, @"mood" : @-3, @"serial" : @ULLONG_MAX, @"active" : @YES, @"secret" : @"hush", @"level" : @-7};
    // The second time, each accessor is remembered.
    for (int pass = 0; pass < 2; pass++) {
        AFTER((@[ @(p.height), @(p.weight), @(p.mood), @(p.serial), @(p.active), p->_secret, @(p->level) ]), [p setValuesForKeysWithDictionary:values]);
        SHOW([p dictionaryWithValuesForKeys:[values.allKeys arrayByAddingObjectsFromArray:@[ @"name", @"age", @"friend", @"title" ]]]);
    }
    AFTER(range_text(p.span), [p setValue:[NSValue valueWithRange:NSMakeRange(2, 5)] forKey:@"span"]);
    SHOW_RANGE([[p valueForKey:@"span"] rangeValue]);
    AFTER(@(p.age), [p setValue:@"42" forKey:@"age"]);
    SHOW([p valueForKey:@"missing"]);
    AFTER(p, [p setValue:@1 forKey:@"missing"]);
    AFTER(p, [p setValue:nothing forKey:@"age"]);
    SHOW([p valueForKeyPath:@"friend.name"]);
    p.friend = person(@"Bo", 5, @[]);
    AFTER(p.friend, [p setValue:@"Bob" forKeyPath:@"friend.name"]);
    SHOW([p valueForKeyPath:@"friend.name.uppercaseString.length"]);
    SHOW([@{@"a" : @{@"b" : p}} valueForKeyPath:@"a.b.age"]);

    Lenient *lenient = [Lenient new];
    SHOW([lenient valueForKey:@"secret"]);
    AFTER(lenient, [lenient setValue:@1 forKey:@"level"]);
    AFTER(@(lenient.age), [lenient setValue:nothing forKey:@"age"]);
}

static void collections(void) {
    NSArray *all = @[ person(@"Cy", 30, @[ @"x", @"y" ]), person(@"al", 20, @[ @"y" ]), person(@"Bo", 30, @[]), person(@"Di", 10, @[ @"z" ]) ];
    SHOW([all valueForKey:@"age"]);
    SHOW([all valueForKey:@"friend"]);
    SHOW([all valueForKeyPath:@"name.lowercaseString"]);
    SHOW(sorted([[NSSet setWithArray:all] valueForKey:@"age"]));
    for (NSString *path in @[ @"@count", @"@sum.age", @"@avg.age", @"@min.age", @"@max.name", @"@unionOfObjects.age", @"@unionOfArrays.tags" ]) {
        SHOW(@[ path, [all valueForKeyPath:path] ]);
    }
    SHOW(sorted([all valueForKeyPath:@"@distinctUnionOfObjects.age"]));
    SHOW(sorted([all valueForKeyPath:@"@distinctUnionOfArrays.tags"]));
    SHOW([@{@"all" : [NSSet setWithArray:all]} valueForKeyPath:@"all.@sum.age"]);
    SHOW([@[ @1, @2.5 ] valueForKeyPath:@"@sum.self"]);
    SHOW([@{@"k" : @1} valueForKey:@"@count"]);

    NSSortDescriptor *oldest = [NSSortDescriptor sortDescriptorWithKey:@"age" ascending:NO];
    NSSortDescriptor *name = [NSSortDescriptor sortDescriptorWithKey:@"name" ascending:YES selector:@selector(caseInsensitiveCompare:)];
    NSSortDescriptor *tags = [NSSortDescriptor sortDescriptorWithKey:@"tags" ascending:YES comparator:^(NSArray *a, NSArray *b) { return [@(a.count) compare:@(b.count)]; }];
    SHOW([all sortedArrayUsingDescriptors:@[ oldest, name ]]);
    SHOW([[NSSet setWithArray:all] sortedArrayUsingDescriptors:@[ name.reversedSortDescriptor ]]);
    SHOW([@[ @2, @3, @1 ] sortedArrayUsingDescriptors:@[ [NSSortDescriptor sortDescriptorWithKey:@"self" ascending:NO] ]]);
    NSMutableArray *m = [all mutableCopy];
    AFTER(m, [m sortUsingDescriptors:@[ tags, oldest ]]);
    SHOW(@[ oldest.key, @(oldest.ascending), NSStringFromSelector(oldest.selector), @([oldest compareObject:all[0] toObject:all[1]]) ]);
    SHOW(@[ @([oldest isEqual:[oldest copy]]), @([oldest isEqual:oldest.reversedSortDescriptor]) ]);
    AFTER([all valueForKey:@"age"], [all setValue:@1 forKey:@"age"]);
}

int main(void) {
    @autoreleasepool {
        objects();
        collections();
    }
}
