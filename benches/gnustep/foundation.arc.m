// What a service written on GNUstep Base does all day: parse JSON, build model objects with weak
// back-pointers, sort them, churn dictionaries, and serialise the result.
//
// For a profile, an argument gives a number of rounds to run untimed.
#include "../support/measure.h"
#import <Foundation/Foundation.h>
#include <sys/resource.h>

enum { CUSTOMERS = 600, ORDERS_EACH = 8, ORDERS = CUSTOMERS * ORDERS_EACH, PRODUCTS = 250 };

@class Customer;

@interface Order : NSObject
@property(nonatomic, weak) Customer *customer;
@property(nonatomic, copy) NSString *reference, *product;
@property(nonatomic, strong) NSNumber *cents;
@property(nonatomic, copy) NSArray *labels;
@end
@implementation Order
@end

@interface Customer : NSObject
@property(nonatomic, copy) NSString *name;
@property(nonatomic, strong) NSMutableArray *orders;
@end
@implementation Customer
@end

static NSData *input;

static NSData *serialise(id value) {
    return [NSJSONSerialization dataWithJSONObject:value options:0 error:NULL];
}

static NSData *make_input(void) {
    NSMutableString *text = [NSMutableString stringWithString:@"["];
    for (int customer = 0; customer < CUSTOMERS; customer++) {
        @autoreleasepool {
            [text appendFormat:@"%s{\"name\":\"Customer number %d\",\"orders\":[",
                               customer ? "," : "", customer];
            for (int order = 0; order < ORDERS_EACH; order++) {
                [text appendFormat:@"%s{\"reference\":\"order-%d-%d\",\"product\":\"product %d\","
                                    "\"cents\":%d,\"labels\":[\"paid\",\"warehouse %d\"]}",
                                   order ? "," : "", customer, order, rand() % PRODUCTS,
                                   rand() % 100000, rand() % 12];
            }
            [text appendString:@"]}"];
        }
    }
    [text appendString:@"]"];
    return [text dataUsingEncoding:NSUTF8StringEncoding];
}

static NSArray *build_customers(NSArray *records) {
    NSMutableArray *customers = [NSMutableArray array];
    for (NSDictionary *record in records) {
        Customer *customer = [Customer new];
        customer.name = record[@"name"];
        customer.orders = [NSMutableArray array];
        for (NSDictionary *fields in record[@"orders"]) {
            Order *order = [Order new];
            order.customer = customer;
            order.reference = fields[@"reference"];
            order.product = fields[@"product"];
            order.cents = fields[@"cents"];
            order.labels = fields[@"labels"];
            [customer.orders addObject:order];
        }
        [customers addObject:customer];
    }
    return customers;
}

static NSArray *sort_orders(NSArray *customers) {
    NSMutableArray *orders = [NSMutableArray array];
    for (Customer *customer in customers) [orders addObjectsFromArray:customer.orders];
    return [orders sortedArrayUsingComparator:^(Order *a, Order *b) {
        return [a.product compare:b.product] ?: [a.cents compare:b.cents];
    }];
}

// Keeps a window of recent orders by reference, and running totals by product.
static NSDictionary *total_by_product(NSArray *orders) {
    enum { WINDOW = 500 };
    NSMutableDictionary *recent = [NSMutableDictionary dictionary];
    NSMutableDictionary *totals = [NSMutableDictionary dictionary];
    NSUInteger seen = 0;
    for (Order *order in orders) {
        recent[order.reference] = order;
        if (seen >= WINDOW) [recent removeObjectForKey:[orders[seen - WINDOW] reference]];
        totals[order.product] = @([totals[order.product] longValue] + order.cents.longValue);
        seen++;
    }
    require(recent.count == WINDOW, "the window keeps its size");
    return totals;
}

static NSArray *summarise(NSArray *orders, NSDictionary *totals) {
    NSMutableArray *rows = [NSMutableArray array];
    for (Order *order in orders) {
        [rows addObject:@{
            @"customer" : order.customer.name,
            @"reference" : order.reference,
            @"total" : totals[order.product],
        }];
    }
    return rows;
}

static void run_rounds(long rounds) {
    while (rounds--) {
        @autoreleasepool {
            NSArray *records = [NSJSONSerialization JSONObjectWithData:input options:0 error:NULL];
            // The orders refer to their customers only weakly.
            __attribute__((objc_precise_lifetime)) NSArray *customers = build_customers(records);
            NSArray *orders = sort_orders(customers);
            NSArray *rows = summarise(orders, total_by_product(orders));
            require(rows.count == ORDERS, "every order has a row");
            require(serialise(rows).length > 50 * ORDERS, "the rows are serialised");
        }
    }
}

int main(int count, char **arguments) {
    @autoreleasepool {
        input = make_input();
    }
    if (count > 1) {
        run_rounds(atol(arguments[1]));
        return 0;
    }
    print_cost("Foundation workload", "ms a round", best_time(run_rounds, 2) / 1e6, 0);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    print_cost("Foundation workload, peak memory", "MiB", usage.ru_maxrss / 1024.0, 0);
}
