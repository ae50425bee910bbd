/* What a backend remembers of an index between scans. It affects speed, never a result. */
#ifndef RBIR_SKGRAPH_STORAGE_RECENT_H
#define RBIR_SKGRAPH_STORAGE_RECENT_H

#include "skgraph/storage/pages.h"

typedef struct skgraph_recent {
    int64 returned[2]; /* rows, by the last two ordered scans */
    /* The shared buffer that each block was last found in, by the low bits of its number. */
    uint32 mask;
    Buffer buffers[FLEXIBLE_ARRAY_MEMBER];
} skgraph_recent;

/* Do not keep the pointer: the relation cache frees it on an invalidation. */
skgraph_recent *skgraph_recent_of(const skgraph_index *index);

/* Pins a block. A search visits so many pages that looking each up would take a fifth of it. */
Buffer skgraph_pin_recent(const skgraph_index *index, BlockNumber block);

/*
 * If the block was seen before, starts to bring its header and this part of it into the CPU's
 * cache, and returns where it probably lies: a place to prefetch from, but not to read. Else NULL.
 */
const uint8 *skgraph_prefetch(const skgraph_index *index, BlockNumber block, int offset, int bytes);

#endif
