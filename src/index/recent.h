/* What a backend remembers of an index between scans. It affects speed, never a result. */
#ifndef RBIR_INDEX_RECENT_H
#define RBIR_INDEX_RECENT_H

#include "postgres.h"

#include "storage/bufmgr.h"
#include "utils/rel.h"

typedef struct rbir_recent_block {
    Buffer buffer; /* where it was last found */
    uint32 visits; /* since it came there */
} rbir_recent_block;

typedef struct rbir_recent {
    int64 returned[2]; /* rows, by the last two ordered scans */
    uint32 mask;
    rbir_recent_block blocks[FLEXIBLE_ARRAY_MEMBER]; /* by the low bits of their numbers */
} rbir_recent;

/*
 * For an index of about this many blocks. It lies in rd_amcache, which an invalidation frees, so do
 * not keep the pointer.
 */
rbir_recent *rbir_recent_of(Relation index, BlockNumber blocks);

/* Pins a block. A search visits so many pages that looking each up would take a fifth of it. */
Buffer rbir_pin_recent(Relation index, BlockNumber blocks, BlockNumber block);

/*
 * If the block was seen before, starts to bring its header and this part of it into the CPU's
 * cache, and returns where it probably lies: a place to prefetch from, but not to read. Else NULL.
 */
const uint8 *rbir_prefetch_block(Relation index, BlockNumber block, int offset, int bytes);

#endif
