// What the two classes of set share.
#pragma once

#include "Table.h"

@interface NSSet () {
  @package
    Table _table;
    /// False for a subclass, which may keep its objects elsewhere and must be asked for them.
    bool _isPlain;
}
@end

/// A set keeps the first of two equal objects.
static inline void add_if_absent(Table *table, id object) {
    uint32_t hash = table_hash(object);
    if (!table_find_hashed(table, object, hash)) table_add(table, objc_retain(object), nil, hash);
}
