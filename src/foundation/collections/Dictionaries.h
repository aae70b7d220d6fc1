// What the two classes of dictionary share.
#pragma once

#include "Table.h"

@interface NSDictionary () {
  @package
    Table _table;
    /// False for a subclass, which may keep its entries elsewhere and must be asked for them.
    bool _isPlain;
}
@end

/// Neither the key nor the object may be nil. A new key is copied.
static inline void store_entry(NSDictionary *self, SEL _cmd, id key, id object) {
    Table *table = &self->_table;
    uint32_t hash = table_hash(key);
    Entry *entry = table_find_hashed(table, key, hash);
    if (entry) {
        id replaced = entry->value;
        entry->value = objc_retain(object);
        table->mutations++;
        objc_release(replaced);
    } else {
        id copy = [key copyWithZone:NULL];
        if (!copy) FAIL("the copy of the key is nil");
        // The copy of a key that inherits `hash` has a hash of its own.
        if (copy != key) hash = table_hash(copy);
        table_add(table, copy, objc_retain(object), hash);
    }
}
