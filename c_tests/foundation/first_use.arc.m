// Threads that start together fill the library's shared caches, and all get the same answers.
// uses: foundation
#import <Foundation/Foundation.h>

#include "test.h"

#include <pthread.h>

enum { THREADS = 4 };

static pthread_barrier_t start;

@interface Counter : NSObject {
    int _hidden;
}
@property(nonatomic) long total;
@end
@implementation Counter
@end

static void *work(__unused void *argument) {
    @autoreleasepool {
        pthread_barrier_wait(&start);
        CHECK_STR_EQ(@[ @1 ].description.UTF8String, "(1)");
        CHECK_STR_EQ(@"größe да ναι".uppercaseString.UTF8String, "GRÖSSE ДА ΝΑΙ");
        CHECK_EQ([@"Й한" caseInsensitiveCompare:@"и\u0306\u1112\u1161\u11ab"], NSOrderedSame);
        CHECK_EQ(@"a literal that is long".hash, [[@"a literal that is long" mutableCopy] hash]);
        Counter *counter = [Counter new];
        [counter setValuesForKeysWithDictionary:@{@"total" : @3, @"hidden" : @4}];
        CHECK([[counter valueForKey:@"total"] isEqual:@3] && [[counter valueForKey:@"hidden"] isEqual:@4]);
        return (__bridge void *)NSCharacterSet.letterCharacterSet;
    }
}

int main(void) {
    pthread_t threads[THREADS];
    pthread_barrier_init(&start, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) CHECK_EQ(pthread_create(&threads[i], NULL, work, NULL), 0);
    void *letters[THREADS];
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], &letters[i]);
        CHECK_PTR_EQ(letters[i], letters[0]);
    }
}
