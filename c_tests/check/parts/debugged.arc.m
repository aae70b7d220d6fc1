// The program that debugger.c runs in gdb.
// uses: base
// cflags: -O0
#import <arcrt.h>
#import <arcrt/Base.h>

typedef struct {
    long cents[4];
} Totals;

@interface Account : NSObject {
  @public
    int _balance;
    double _rate;
    id _owner, _code, _tag, _note, _limit, _fee, _opened, _next;
}
@end

@implementation Account
- (int)add:(int)amount {
    return _balance += amount;
}
- (Totals)totals {
    return (Totals){{_balance}};
}
- (NSString *)description {
    return [NSString stringWithFormat:@"an account with %d", _balance];
}
@end

static void exercise(Account *account, __attribute__((unused)) id limit) {
    [account add:-3];
    [account add:-4];
    [account totals];
    [account hash];
    account->_next = account;
    account->_next = nil;
}

static void misuse(int witness) {
    void *pointer = (__bridge_retained void *)[Account new];
    (void)(__bridge_transfer id)pointer;
    [(__bridge Account *)pointer add:witness];
}

int main(void) {
    @autoreleasepool {
        Account *account = [Account new];
        account->_rate = 1.5;
        account->_owner = @"Zoë of the long name";
        account->_code = @"tiny";
        account->_tag = [NSString stringWithFormat:@"a%d", 1];
        account->_note = [NSString stringWithFormat:@"more than %d letters", 8];
        account->_limit = @-42;
        account->_fee = @0.25;
        account->_opened = [NSDate dateWithTimeIntervalSinceReferenceDate:-60];
        exercise(account, account->_limit);
        if (arcrt_count_live_objects(Nil) >= 0) misuse(77);
    }
}
