// Modern Objective-C++, with generics, nullability and Foundation's macros.
// uses: foundation
// variant: gnustep
#import <Foundation/Foundation.h>

#include <algorithm>
#include <vector>

#ifdef GNUSTEP_BASE_VERSION
// Base's NS_UNAVAILABLE means nothing, so clang looks for the method.
#pragma clang diagnostic ignored "-Wincomplete-implementation"
#endif

typedef NS_ENUM(NSInteger, Priority) { PriorityLow, PriorityHigh };
typedef NS_OPTIONS(NSUInteger, Places) { AtHome = 1 << 0, AtWork = 1 << 1 };

NS_ASSUME_NONNULL_BEGIN
@interface Task : NSObject
@property(nonatomic, readonly, copy) NSString *title;
@property(nonatomic) Priority priority;
@property(nonatomic) Places places;
@property(nonatomic, nullable, copy) NSArray<NSString *> *tags;
- (instancetype)initWithTitle:(NSString *)title NS_DESIGNATED_INITIALIZER;
- (instancetype)init NS_UNAVAILABLE;
@end
NS_ASSUME_NONNULL_END

@implementation Task
- (instancetype)initWithTitle:(NSString *)title {
    NSAssert(title.length > 0, @"a task needs a title");
    if ((self = [super init])) _title = [title copy];
    return self;
}
@end

int main() {
    @autoreleasepool {
        NSDictionary<NSString *, NSArray<NSString *> *> *plan =
            @{@"write" : @[ @"desk", @"quiet" ], @"read" : @[ @"quiet" ], @"sweep" : @[]};
        std::vector<Task *> tasks;
        for (NSString *title in plan) {
            Task *task = [[Task alloc] initWithTitle:title.capitalizedString];
            task.tags = plan[title];
            task.priority = task.tags.count > 1 ? PriorityHigh : PriorityLow;
            task.places = task.tags.count ? AtHome | AtWork : Places(AtHome);
            tasks.push_back(task);
        }
        std::sort(tasks.begin(), tasks.end(),
                  [](Task *a, Task *b) { return [a.title compare:b.title] == NSOrderedAscending; });

        NSMutableDictionary<NSString *, NSNumber *> *uses = [NSMutableDictionary new];
        for (Task *task : tasks) {
            printf("%s %s %lu\n", task.title.UTF8String, @(task.priority).stringValue.UTF8String,
                   MAX(task.places, 2ul));
            for (NSString *tag in task.tags) uses[tag] = @(uses[tag].intValue + 1);
        }
        puts(uses.description.UTF8String);

        NSArray<NSString *> *busiest = [uses.allKeys sortedArrayUsingComparator:^(id a, id b) {
            if (uses[a].intValue > uses[b].intValue) return NSOrderedAscending;
            return NSOrderedDescending;
        }];
        try {
            for (NSUInteger i = 0;; i++) puts(busiest[i].UTF8String);
        } catch (NSException *exception) {
            puts(exception.name.UTF8String);
        }
    }
}
