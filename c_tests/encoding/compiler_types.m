// Sizes, alignments and member offsets agree with the compiler's own.
// variant: clang-19
#include "test.h"
#include <objc/encoding.h>
#include <objc/runtime.h>
#include <stddef.h>

#define AGREES(...)                                                                \
    do {                                                                           \
        CHECK_EQ(objc_sizeof_type(@encode(__VA_ARGS__)), sizeof(__VA_ARGS__));     \
        CHECK_EQ(objc_alignof_type(@encode(__VA_ARGS__)), _Alignof(__VA_ARGS__));  \
        CHECK_EQ(objc_aligned_size(@encode(__VA_ARGS__)), sizeof(__VA_ARGS__));    \
        CHECK_STR_EQ(objc_skip_typespec(@encode(__VA_ARGS__)), "");                \
    } while (0)

struct Empty {};
struct Padded { char a; double b; char c; };
union Mixed { char text[9]; double number; };
struct List { struct List *next; id value; SEL action; Class owner; };
struct Bits { char a; int b : 3; int : 0; unsigned long c : 40; char d; _Bool e : 1; };
struct NarrowBits { unsigned char a : 7, b : 7; short c : 9; };
struct Boundary { char a; long : 0; char b; };
union BitsOrByte { int a : 3; char b; };
struct Flexible { char count; long items[]; };
struct Atomics { char a; _Atomic(_Complex float) b; _Atomic(short) c; };
struct Everything {
    char first;
    struct Padded nested;
    short shorts[3];
    union Mixed mixed;
    char before_pointer;
    int **pointer;
    char before_array;
    struct Padded array[2];
    _Complex float complex;
    long double wide;
    _Bool last;
};

static void sizes(void) {
    AGREES(char); AGREES(unsigned char); AGREES(_Bool); AGREES(short); AGREES(unsigned short);
    AGREES(int); AGREES(unsigned); AGREES(long); AGREES(unsigned long long);
    AGREES(__int128); AGREES(unsigned __int128);
    AGREES(float); AGREES(double); AGREES(long double);
    AGREES(_Complex int); AGREES(_Complex float); AGREES(_Complex long double);
    AGREES(id); AGREES(Class); AGREES(SEL); AGREES(void (^)(int));
    AGREES(const char *); AGREES(void *); AGREES(int (*)(void)); AGREES(struct Opaque *);
    AGREES(_Atomic(int)); AGREES(int[0]); AGREES(short[3][5]);
    AGREES(struct Empty); AGREES(struct Padded); AGREES(union Mixed); AGREES(struct List);
    AGREES(struct Bits); AGREES(struct NarrowBits); AGREES(struct Boundary);
    AGREES(union BitsOrByte); AGREES(struct Flexible); AGREES(struct Atomics);
    AGREES(struct Everything);

    CHECK_EQ(objc_sizeof_type(@encode(void)), 0);
    CHECK_EQ(objc_promoted_size(@encode(char)), 8);
    CHECK_EQ(objc_promoted_size(@encode(char[17])), 24);
}

static void expect_member(struct objc_struct_layout *walk, size_t offset, size_t size) {
    unsigned found_offset, alignment;
    const char *type;
    CHECK(objc_layout_structure_next_member(walk));
    objc_layout_structure_get_info(walk, &found_offset, &alignment, &type);
    CHECK_EQ(found_offset, offset);
    CHECK_EQ(objc_sizeof_type(type), size);
    CHECK_EQ(alignment, objc_alignof_type(type));
}

#define MEMBER(record, name) \
    expect_member(&walk, offsetof(record, name), sizeof(((record *)0)->name))

static void members(void) {
    typedef struct Everything All;
    struct objc_struct_layout walk;
    objc_layout_structure(@encode(All), &walk);
    MEMBER(All, first); MEMBER(All, nested); MEMBER(All, shorts); MEMBER(All, mixed);
    MEMBER(All, before_pointer); MEMBER(All, pointer); MEMBER(All, before_array);
    MEMBER(All, array); MEMBER(All, complex); MEMBER(All, wide); MEMBER(All, last);
    objc_layout_structure_get_info(&walk, NULL, NULL, NULL);
    CHECK(!objc_layout_structure_next_member(&walk));
    CHECK(!objc_layout_structure_next_member(&walk));

    objc_layout_structure(@encode(union Mixed), &walk);
    MEMBER(union Mixed, text); MEMBER(union Mixed, number);
    CHECK(!objc_layout_structure_next_member(&walk));

    objc_layout_structure(@encode(struct Empty), &walk);
    CHECK(!objc_layout_structure_next_member(&walk));
}

int main(void) {
    sizes();
    members();
}
