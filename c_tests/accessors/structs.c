// Atomic copies of structs and C++ objects are never seen half done, and never deadlock.
// skip: checked (it gives the checks no object, which fails a strict run)
#include "probe.h"
#include "racing.h"

typedef struct {
    long words[32];
} Wide;

static Wide shared[2];
static void (*copy)(Wide *to, const Wide *from, bool is_get);

static void assign(void *to, const void *from) {
    for (int i = 0; i < 32; i++) ((volatile long *)to)[i] = ((const long *)from)[i];
}

static void as_apple_struct(Wide *to, const Wide *from, bool is_get UNUSED) {
    objc_copyStruct(to, from, sizeof *to, YES, NO);
}

static void as_apple_object(Wide *to, const Wide *from, bool is_get UNUSED) {
    objc_copyCppObjectAtomic(to, from, assign);
}

static void as_gnustep_struct(Wide *to, const Wide *from, bool is_get) {
    if (is_get) objc_getPropertyStruct(to, (Wide *)from, sizeof *to, YES, NO);
    else objc_setPropertyStruct(to, (Wide *)from, sizeof *to, YES, NO);
}

static void as_gnustep_object(Wide *to, const Wide *from, bool is_get) {
    (is_get ? objc_getCppObjectAtomic : objc_setCppObjectAtomic)(to, from, assign);
}

static void write_and_read(int index) {
    bool locks_both_sides = copy == as_apple_struct || copy == as_apple_object;
    for (long round = scaled(10000); round > 0; round--) {
        Wide own;
        for (int i = 0; i < 32; i++) own.words[i] = round * 4 + index;
        copy(&shared[index % 2], &own, false);
        if (locks_both_sides) copy(&shared[index % 2], &shared[1 - index % 2], false);
        copy(&own, &shared[round % 2], true);
        for (int i = 1; i < 32; i++) CHECK_EQ(own.words[i], own.words[0]);
    }
}

// Some of these pairs of addresses share a lock, and the first is one address.
static void any_two_addresses(void) {
    static Wide row[300] = {{{7}}};
    for (int i = 0; i < 300; i++) {
        copy(&row[i], &row[0], false);
        CHECK_EQ(row[i].words[0], 7);
        if (i) row[i].words[0] = 0;
    }
}

// A C++ assignment may use atomic properties of the other kinds.
static void assign_through_accessors(void *to, const void *from) {
    objc_copyStruct(to, from, sizeof(Wide), YES, NO);
    CHECK(!objc_getProperty((id)((long *)to - 1), NULL, sizeof(long), YES));
}

int main(void) {
    __typeof__(copy) kinds[] = {as_apple_struct, as_apple_object, as_gnustep_struct,
                                as_gnustep_object};
    for (int kind = 0; kind < 4; kind++) {
        copy = kinds[kind];
        race(4, write_and_read);
        any_two_addresses();
    }

    Wide from = {{0, 1}};
    objc_copyCppObjectAtomic(&shared[1], &from, assign_through_accessors);
    CHECK_EQ(shared[1].words[1], 1);

    char text[] = "abcdefgh";
    objc_copyStruct(text + 1, text, 5, NO, NO);
    CHECK_STR_EQ(text, "aabcdegh");
}
