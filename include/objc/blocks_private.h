/* The layout of a block, as clang emits it. */
#ifndef ARCRT_OBJC_BLOCKS_PRIVATE_H
#define ARCRT_OBJC_BLOCKS_PRIVATE_H

#include "blocks_runtime.h"

OBJC_BEGIN_DECLS

/* The classes of blocks. A block's isa is the address of one. */
extern void *_NSConcreteStackBlock[17];
extern void *_NSConcreteGlobalBlock[17];
extern void *_NSConcreteMallocBlock[17];

OBJC_END_DECLS

/* Bits of Block_layout.flags. The rest are the runtime's. */
enum {
    BLOCK_HAS_COPY_DISPOSE = 1 << 25,
    BLOCK_IS_GLOBAL = 1 << 28,
    BLOCK_USE_STRET = 1 << 29,
    BLOCK_HAS_SIGNATURE = 1 << 30
};

/** Without BLOCK_HAS_COPY_DISPOSE the two helpers are absent, and the encoding follows the size. */
struct Block_descriptor {
    unsigned long reserved;
    unsigned long size;
    void (*copy_helper)(void *to, void *from);
    void (*dispose_helper)(void *block);
    const char *encoding;
};

/** The captured variables follow it. */
struct Block_layout {
    void *isa;
    int flags;
    int reserved;
    void (*invoke)(void *block, ...);
    struct Block_descriptor *descriptor;
};

#endif
