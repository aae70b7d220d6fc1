// Cycles through containers, none of which the search has code for, and bridged references.
// uses: foundation
// cflags: -Wno-arc-retain-cycles
// checks: own
#include "parts/leaks.h"
#include <Foundation/Foundation.h>
#include <functional>
#include <map>
#include <memory>
#include <vector>

@interface Owner : NSObject {
  @public
    id _collection;
    std::vector<id> _vector;
    std::vector<__unsafe_unretained id> _observers;
    std::map<int, id> _map;
    std::function<void()> _action;
    std::shared_ptr<std::vector<id>> _shared;
}
@end

@implementation Owner
@end

static void array() {
    Owner *owner = [Owner new];
    NSMutableArray *array = owner->_collection = [NSMutableArray new];
    for (int i = 0; i < 100; i++) [array addObject:[NSObject new]];
    GUILTY([array addObject:owner]);
    NO_TAIL_CALL;
}

static void dictionary() {
    Owner *owner = [Owner new];
    owner->_collection = GUILTY(@{@"owners" : [NSSet setWithObject:owner]});
}

static void vector() {
    Owner *owner = [Owner new];
    GUILTY(owner->_vector.push_back(owner));
    owner->_vector.resize(100);
}

OWN_FRAME static void put(Owner *owner, id value) {
    owner->_map[7] = value;
    NO_TAIL_CALL;
}

static void map() {
    Owner *owner = [Owner new];
    for (int i = 0; i < 20; i++) owner->_map[i] = [NSObject new];
    put(owner, owner);
}

static void function() {
    Owner *owner = [Owner new];
    GUILTY(owner->_action = [owner] { [owner hash]; });
}

OWN_FRAME static void bridged() {
    Owner *owner = GUILTY([Owner new]);
    owner->_observers.push_back(owner);
    void *volatile context = (__bridge_retained void *)owner;
    (void)context;
    context = nullptr;
}

static void no_leak() {
    static auto &registry = *new std::map<int, std::vector<id>>;
    static auto &shared = *new std::shared_ptr<std::vector<id>>;
    static void *volatile context;
    Owner *owner = [Owner new];
    owner->_observers.push_back(owner);
    registry[1].push_back(owner);

    // The vector holds its own holder, but a global can still reach it and empty it.
    owner = [Owner new];
    shared = owner->_shared = std::make_shared<std::vector<id>>(1, owner);

    context = (__bridge_retained void *)@[ [Owner new] ];
    CHECK(context);
}

int main(int argc, char **argv) {
    @autoreleasepool {
        PLAY_IF_NAMED(array);
        PLAY_IF_NAMED(dictionary);
        PLAY_IF_NAMED(vector);
        PLAY_IF_NAMED(map);
        PLAY_IF_NAMED(function);
        PLAY_IF_NAMED(bridged);
        PLAY_IF_NAMED(no_leak);
    }
    CHECK_SILENT(no_leak);
    CHECK_CONTAINS(leaks_of("array", 1, 0), ": Owner._collection -> NSMutableArray -> Owner", "100 NSObject");
    CHECK_CONTAINS(leaks_of("dictionary", 1, 0), ": Owner._collection -> NSDictionary -> NSSet -> Owner");
    CHECK_CONTAINS(leaks_of("vector", 1, 0), ": Owner._vector -> Owner");
    CHECK_CONTAINS(leaks_of("map", 1, 0), ": Owner._map -> Owner", "set at put(");
    CHECK_CONTAINS(leaks_of("function", 1, 0), ": Owner._action -> Owner");
    CHECK_CONTAINS(leaks_of("bridged", 0, 1), "an object of class Owner was never released");
}
