/* Measuring and walking type encodings, as @encode() gives them. */
#ifndef ARCRT_OBJC_ENCODING_H
#define ARCRT_OBJC_ENCODING_H

#include "objc.h"

OBJC_BEGIN_DECLS

/* The results of objc_get_type_qualifiers(). */
#define _F_CONST 0x01
#define _F_IN 0x01
#define _F_OUT 0x02
#define _F_INOUT 0x03
#define _F_BYCOPY 0x04
#define _F_BYREF 0x08
#define _F_ONEWAY 0x10
#define _F_GCINVISIBLE 0x20

/** The state of a walk over a structure's members. Only the runtime reads its fields. */
struct objc_struct_layout {
    const char *original_type;
    const char *type;
    const char *prev_type;
    unsigned int record_size;
    unsigned int record_align;
};

/* `make headers` generates this part from src/ffi/encoding. */

/**
 * The size of the first type in `encoding`, as `sizeof` gives it, or 0 for NULL.
 * A malformed encoding is fatal, here and in the other calls that parse one.
 */
size_t objc_sizeof_type(const char *encoding);

/**
 * The alignment of the first type in `encoding`, as `_Alignof` gives it, or 0 for NULL.
 */
size_t objc_alignof_type(const char *encoding);

/**
 * The size of the first type in `encoding`, rounded up to its alignment.
 */
size_t objc_aligned_size(const char *encoding);

/**
 * The size of the first type in `encoding`, rounded up to whole words.
 */
size_t objc_promoted_size(const char *encoding);

/**
 * The `_F_*` flags of the qualifiers at the front of `encoding`.
 */
unsigned int objc_get_type_qualifiers(const char *encoding);

/**
 * What follows the qualifiers at the front of `encoding`.
 */
const char *objc_skip_type_qualifiers(const char *encoding);

/**
 * What follows the first type in `encoding`.
 */
const char *objc_skip_typespec(const char *encoding);

/**
 * What follows the first type in a method signature, and that type's frame offset.
 */
const char *objc_skip_argspec(const char *encoding);

/**
 * Starts a walk over the members of a structure or union. `encoding` must outlive the walk.
 */
void objc_layout_structure(const char *encoding, struct objc_struct_layout *layout);

/**
 * Moves to the first or the next member. Returns NO if there is none.
 */
BOOL objc_layout_structure_next_member(struct objc_struct_layout *layout);

/**
 * Describes the current member, through those of the pointers that are not NULL. A bit-field's
 * offset is that of the byte that holds its first bit.
 */
void objc_layout_structure_get_info(struct objc_struct_layout *layout,
                                    unsigned int *offset,
                                    unsigned int *alignment,
                                    const char **encoding);

/* End of the generated part. */

OBJC_END_DECLS

#endif
