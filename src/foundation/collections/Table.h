// The contents of a dictionary or a set, apart from any object.
#pragma once

#include "Collections.h"

#pragma GCC visibility push(hidden)

/// The key and the value are retained. A set's values are nil.
typedef struct {
    id key, value;
    /// The place, counted from 1, of the next entry in the same bucket, or 0.
    uint32_t next;
    uint32_t hash;
} Entry;

/// A hash table whose entries lie in a row, so that enumerating takes time in proportion to the
/// count. The buckets follow them in the same allocation. All zeros is an empty table.
/// Spare entries are zero, so that a search of the heap takes no stale pointer for a reference.
typedef struct {
    Entry *entries;
    uint32_t count;
    /// The number of entries and of buckets. It is prime, as many hashes are multiples of 16.
    uint32_t capacity;
    unsigned long mutations;
} Table;

/// A large hash is often its object's address. Folded, it cannot pass for a reference, and rotated
/// past its zero bits, it puts neighbours in the heap into neighbouring buckets.
static inline uint32_t table_hash(id key) {
    NSUInteger hash = [key hash];
    uint32_t low = (uint32_t)hash, high = (uint32_t)(hash >> 32);
    return high ? __builtin_rotateright32(low, 4) + high * 0x9e3779b1 : low;
}

static inline uint32_t *table_bucket(const Table *table, uint32_t hash) {
    return (uint32_t *)(table->entries + table->capacity) + hash % table->capacity;
}

/// The entry is valid until the table changes.
static inline Entry *table_find_hashed(const Table *table, id key, uint32_t hash) {
    if (table->count == 0) return NULL;
    for (uint32_t place = *table_bucket(table, hash); place;) {
        Entry *entry = &table->entries[place - 1];
        if (entry->hash == hash && objects_equal(key, entry->key)) return entry;
        place = entry->next;
    }
    return NULL;
}

static inline Entry *table_find(const Table *table, id key) {
    return key ? table_find_hashed(table, key, table_hash(key)) : NULL;
}

void table_reserve(Table *table, size_t count);
/// Takes over the caller's references. No equal key may be in the table.
void table_add(Table *table, id key, id value, uint32_t hash);
/// Removes an entry, and gives the caller its references.
Entry table_take(Table *table, Entry *entry);
/// These two release objects only when the table is whole again, as their deaths may lead to it.
void table_remove(Table *table, id key);
void table_clear(Table *table);
/// Fills an empty table with the same keys and values as another, hashing none of them again.
void table_copy(Table *empty, const Table *source);

/// Fast enumeration of the keys.
NSUInteger table_enumerate(Table *table, NSFastEnumerationState *state, id *buffer,
                           NSUInteger capacity);
/// Calls the block for each entry of a table that lies within `owner`. It may replace values and
/// remove the entry that it was given. Another change raises an exception.
void table_walk(Table *table, id owner, void (^block)(id key, id value, BOOL *stop));
/// The keys of a table that lies within `owner`.
NSEnumerator *table_key_enumerator(Table *table, id owner);

#pragma GCC visibility pop
