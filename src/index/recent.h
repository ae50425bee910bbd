/* What a backend remembers of an index between scans. It affects speed, never a result. */
#ifndef RBIR_INDEX_RECENT_H
#define RBIR_INDEX_RECENT_H

#include "postgres.h"

#include "storage/bufmgr.h"
#include "utils/rel.h"

/* Pins a block. A search visits so many pages that looking each up would take a fifth of it. */
Buffer rbir_pin_recent(Relation index, BlockNumber blocks, BlockNumber block);

/*
 * If the block was seen before, starts to bring its header and this part of it into the CPU's
 * cache, and returns where it probably lies: a place to prefetch from, but not to read. Else NULL.
 */
const uint8 *rbir_prefetch_block(Relation index, BlockNumber block, int offset, int bytes);

#endif
