// A threaded ARC program on libdispatch, with no Foundation. It is a chat server: each room and each
// member has a serial queue, and a message goes from its sender's queue to the room's, and from there
// to every member's. Rooms know their members only weakly, and members come and go.
//
// For a profile, an argument gives a number of rounds to run untimed.
#include "support/measure.h"
#include "support/root.h"
#include <dispatch/dispatch.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { ROOMS = 8, MEMBERS_EACH = 8, POSTS_EACH = 50 };
enum { DELIVERIES = ROOMS * MEMBERS_EACH * POSTS_EACH * MEMBERS_EACH };

static dispatch_group_t pending;
static atomic_long delivered;

@class Member;

@interface Profile : Root
@property(nonatomic) long identity;
@end
@implementation Profile
@end

@interface Message : Root
@property(nonatomic, strong) Profile *author;
@property(nonatomic, weak) Member *sender;
@end
@implementation Message
@end

@interface Receipt : Root
@property(nonatomic, strong) Message *message;
@property(nonatomic, strong) Receipt *earlier;
@end
@implementation Receipt
@end

@interface Actor : Root
- (void)later:(dispatch_block_t)work;
@end

@implementation Actor {
    dispatch_queue_t queue;
}
- (instancetype)init {
    self = [super init];
    queue = dispatch_queue_create(NULL, DISPATCH_QUEUE_SERIAL);
    return self;
}

- (void)dealloc {
    dispatch_release(queue);
}

- (void)later:(dispatch_block_t)work {
    dispatch_group_async(pending, queue, ^{
        @autoreleasepool {
            work();
        }
    });
}
@end

@interface Member : Actor
@property(atomic, strong) Profile *profile;
@property(nonatomic, strong) Receipt *inbox;
@end

@implementation Member
- (void)receive:(Message *)message {
    require(message.sender.profile.identity == message.author.identity, "a sender is its author");
    Receipt *receipt = [Receipt new];
    receipt.message = message;
    receipt.earlier = self.inbox;
    self.inbox = receipt;
}

- (void)dealloc {
    long received = 0;
    for (Receipt *receipt = _inbox; receipt; receipt = receipt.earlier) received++;
    delivered += received;
}
@end

@interface Room : Actor {
  @public
    __weak Member *members[MEMBERS_EACH];
}
@end

@implementation Room
- (void)broadcast:(Message *)message {
    for (int i = 0; i < MEMBERS_EACH; i++) {
        __weak Member *member = members[i];
        [member later:^{ [member receive:message]; }];
    }
}
@end

static void post(Member *member, Room *room) {
    [member later:^{
        Message *message = [Message new];
        message.author = member.profile;
        message.sender = member;
        [room later:^{ [room broadcast:message]; }];
    }];
}

static void chat(void) {
    Room *rooms[ROOMS];
    Member *members[ROOMS * MEMBERS_EACH];
    for (size_t i = 0; i < ROOMS; i++) rooms[i] = [Room new];
    for (size_t i = 0; i < LENGTH(members); i++) {
        members[i] = [Member new];
        members[i].profile = [Profile new];
        members[i].profile.identity = i + 1;
        rooms[i % ROOMS]->members[i / ROOMS] = members[i];
    }
    for (int turn = 0; turn < POSTS_EACH; turn++) {
        for (size_t i = 0; i < LENGTH(members); i++) post(members[i], rooms[i % ROOMS]);
    }
    dispatch_group_wait(pending, DISPATCH_TIME_FOREVER);
}

static void run_rounds(long rounds) {
    while (rounds--) {
        @autoreleasepool {
            chat();
        }
        require(atomic_exchange(&delivered, 0) == DELIVERIES, "every member gets every message");
    }
}

int main(int count, char **arguments) {
    pending = dispatch_group_create();
    if (count > 1) {
        run_rounds(atol(arguments[1]));
        return 0;
    }
    // A mean, because how the queues fall to threads differs from round to round.
    enum { ROUNDS = 20 };
    run_rounds(1);
    double start = nanoseconds_now();
    run_rounds(ROUNDS);
    print_cost("chat server on dispatch queues", "ns a delivery",
               (nanoseconds_now() - start) / ROUNDS / DELIVERIES, 0);
}
