#include "Table.h"

/// The largest prime that an entry's 32-bit place can hold.
static const size_t MAX_COUNT = 4294967291;
static const size_t BYTES_PER_ENTRY = sizeof(Entry) + sizeof(uint32_t);

static size_t prime_from(size_t least) {
    size_t candidate = least | 1;
    for (size_t divisor = 3; divisor * divisor <= candidate; divisor += 2) {
        if (candidate % divisor == 0) {
            candidate += 2;
            divisor = 1;
        }
    }
    return candidate;
}

static void link_entry(Table *table, uint32_t index) {
    uint32_t *bucket = table_bucket(table, table->entries[index].hash);
    table->entries[index].next = *bucket;
    *bucket = index + 1;
}

void table_reserve(Table *table, size_t count) {
    if (count <= table->capacity) return;
    if (count > MAX_COUNT) fail_fatally("a dictionary or set cannot hold %zu objects", count);
    size_t capacity = prime_from(MIN(MAX(count, 2 * (size_t)table->capacity), MAX_COUNT));
    table->entries = reallocate(table->entries, capacity, BYTES_PER_ENTRY);
    table->capacity = (uint32_t)capacity;
    memset(table->entries + table->count, 0,
           capacity * BYTES_PER_ENTRY - table->count * sizeof(Entry));
    for (uint32_t index = 0; index < table->count; index++) link_entry(table, index);
}

void table_add(Table *table, id key, id value, uint32_t hash) {
    table_reserve(table, (size_t)table->count + 1);
    table->entries[table->count] = (Entry){key, value, 0, hash};
    link_entry(table, table->count++);
    table->mutations++;
}

/// The bucket or the entry's `next` that holds the place of `entry`.
static uint32_t *link_to(Table *table, const Entry *entry) {
    uint32_t *link = table_bucket(table, entry->hash);
    while (&table->entries[*link - 1] != entry) link = &table->entries[*link - 1].next;
    return link;
}

/// The last entry fills the hole.
Entry table_take(Table *table, Entry *entry) {
    Entry removed = *entry, *last = &table->entries[--table->count];
    *link_to(table, entry) = entry->next;
    if (entry != last) {
        *link_to(table, last) = (uint32_t)(entry - table->entries) + 1;
        *entry = *last;
    }
    *last = (Entry){nil, nil, 0, 0};
    table->mutations++;
    return removed;
}

void table_remove(Table *table, id key) {
    if (table->count == 0) return;
    __builtin_prefetch(table_bucket(table, table->entries[table->count - 1].hash));
    Entry *entry = table_find(table, key);
    if (!entry) return;
    Entry removed = table_take(table, entry);
    objc_release(removed.key);
    objc_release(removed.value);
}

static void free_entries(Entry **entries) {
    free(*entries);
}

void table_clear(Table *table) {
    __attribute__((cleanup(free_entries))) Entry *entries = table->entries;
    uint32_t count = table->count;
    *table = (Table){.mutations = table->mutations + 1};
    for (uint32_t index = 0; index < count; index++) {
        release_slot(&entries[index].key);
        release_slot(&entries[index].value);
    }
}

void table_copy(Table *empty, const Table *source) {
    table_reserve(empty, source->count);
    for (uint32_t index = 0; index < source->count; index++) {
        Entry entry = source->entries[index];
        table_add(empty, objc_retain(entry.key), objc_retain(entry.value), entry.hash);
    }
}

NSUInteger table_enumerate(Table *table, NSFastEnumerationState *state, id *buffer,
                           NSUInteger capacity) {
    state->mutationsPtr = &table->mutations;
    state->itemsPtr = buffer;
    NSUInteger count = 0;
    while (count < capacity && state->state < table->count) {
        buffer[count++] = table->entries[state->state++].key;
    }
    return count;
}

void table_walk(Table *table, id owner, void (^block)(id, id, BOOL *)) {
    BOOL stop = NO;
    for (size_t index = 0; index < table->count;) {
        size_t count = table->count;
        Entry given = table->entries[index];
        block(given.key, given.value, &stop);
        if (stop || index + 1 == count) return;
        // If the entry was removed, the last one has taken its place and is yet to be visited.
        bool is_there = index < table->count && table->entries[index].key == given.key;
        require_unchanged(owner, table->count, is_there ? count : count - 1);
        index += is_there;
    }
}

NSEnumerator *table_key_enumerator(Table *table, id owner) {
    unsigned long at_start = table->mutations;
    __block size_t index = 0;
    return enumerator_with_block(^id {
        require_unchanged(owner, table->mutations, at_start);
        return index < table->count ? table->entries[index++].key : nil;
    });
}
