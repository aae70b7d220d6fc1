// Skipping through encodings, and what is refused.
// skip: checked (it gives the checks no object, which fails a strict run)
#include "test.h"
#include <objc/encoding.h>
#include <sys/mman.h>

static char *repeated(const char *before, const char *piece, size_t count, const char *after) {
    char *text = malloc(strlen(before) + strlen(piece) * count + strlen(after) + 1);
    char *end = stpcpy(text, before);
    while (count--) end = stpcpy(end, piece);
    strcpy(end, after);
    return text;
}

static void skipping(void) {
    CHECK_STR_EQ(objc_skip_type_qualifiers("rnNoORVA^i"), "^i");
    CHECK_EQ(objc_get_type_qualifiers("Vv"), _F_ONEWAY);
    CHECK_EQ(objc_get_type_qualifiers("NO@"), _F_INOUT | _F_BYCOPY);
    CHECK_EQ(objc_get_type_qualifiers("oR@r"), _F_OUT | _F_BYREF);
    CHECK_STR_EQ(objc_skip_typespec("r^{A=[2i]}16@0"), "16@0");
    CHECK_STR_EQ(objc_skip_argspec("@\"A<P>\"16@0"), "@0");
    CHECK_STR_EQ(objc_skip_argspec("@?<v@?@?<v@?>>+8:"), ":");
    CHECK(!objc_skip_typespec(NULL) && !objc_skip_argspec(NULL) && !objc_sizeof_type(NULL));
}

// Reading to the end of the text at each step would make a walk quadratic. Here it would fault.
static void reads_only_the_first_type(void) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *text = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(text != MAP_FAILED && mprotect(text + page, page, PROT_NONE) == 0);
    memset(text, 'i', page);
    CHECK_PTR_EQ(objc_skip_argspec(text), text + 1);
    CHECK_EQ(objc_sizeof_type(text), sizeof(int));
    munmap(text, 2 * page);
}

static void a_long_structure(void) {
    enum { PAIRS = 100000 };
    char *text = repeated("{Long=", "ci", PAIRS, "}");
    struct objc_struct_layout walk;
    unsigned count = 0, offset;
    for (objc_layout_structure(text, &walk); objc_layout_structure_next_member(&walk); count++) {
        objc_layout_structure_get_info(&walk, &offset, NULL, NULL);
        CHECK_EQ(offset, count * 4);
    }
    CHECK_EQ(count, 2 * PAIRS);
    free(text);
}

static void unclosed(void) { objc_sizeof_type("{Point=dd"); }
static void unknown_letter(void) { objc_skip_typespec("[3x]"); }
static void overflow(void) { objc_sizeof_type("[4294967296[4294967296i]]"); }
static void too_deep(void) { objc_alignof_type(repeated("", "{a=", 1000000, "")); }

static void walk_over(const char *text) {
    struct objc_struct_layout walk;
    objc_layout_structure(text, &walk);
    while (objc_layout_structure_next_member(&walk)) {}
}
static void not_a_structure(void) { walk_over("i"); }
static void distant_member(void) { walk_over("{Huge=[536870912c]c}"); }

int main(void) {
    skipping();
    reads_only_the_first_type();
    a_long_structure();
    CHECK_FATAL(unclosed, "objc_sizeof_type", "\"{Point=dd\"", "ends where '}' should be");
    CHECK_FATAL(unknown_letter, "objc_skip_typespec", "offset 2", "'x'");
    CHECK_FATAL(overflow, "too large");
    CHECK_FATAL(too_deep, "limit of 256 levels", "...");
    CHECK_FATAL(not_a_structure, "a structure or union");
    CHECK_FATAL(distant_member, "too large");
}
