/* What a backend remembers of an index between scans. */
#include "index/recent.h"

#include "pgstat.h"
#include "port/pg_bitutils.h"

#include "pg/compat.h"

#define CACHE_LINE 64
/* Enough for an index of 4 GB, in 2 MB. */
#define MOST_BUFFERS (1U << 19)
#define BUFFER_BITS 25
/*
 * ReadRecentBuffer() does not count as a use, and the server evicts buffers that seem unused. So
 * one visit in so many takes the ordinary way, and so do the next few after an eviction.
 */
#define VISITS_PER_USE 64
#define VISITS_AFTER_EVICTION 4

typedef struct rbir_recent_block {
    uint32 buffer : BUFFER_BITS;      /* where it was last found, if that fits */
    uint32 visits : 32 - BUFFER_BITS; /* since it came there; it wraps around */
} rbir_recent_block;

/* It lies in rd_amcache, which an invalidation frees, so do not keep a pointer. */
typedef struct rbir_recent {
    uint32 mask;
    rbir_recent_block blocks[FLEXIBLE_ARRAY_MEMBER]; /* by the low bits of their numbers */
} rbir_recent;

static pg_noinline rbir_recent *make_room(Relation index, BlockNumber blocks) {
    uint32 count = pg_nextpower2_32(Max(1, Min(blocks, MOST_BUFFERS)));
    rbir_recent *recent = MemoryContextAllocZero(
        index->rd_indexcxt, offsetof(rbir_recent, blocks) + count * sizeof(rbir_recent_block));

    recent->mask = count - 1;
    if (index->rd_amcache)
        pfree(index->rd_amcache);
    return index->rd_amcache = recent;
}

static inline rbir_recent *rbir_recent_of(Relation index, BlockNumber blocks) {
    rbir_recent *recent = index->rd_amcache;

    return recent && recent->mask + 1 >= Min(blocks, MOST_BUFFERS) ? recent
                                                                   : make_room(index, blocks);
}

static inline rbir_recent_block *entry_of(Relation index, BlockNumber blocks, BlockNumber block) {
    rbir_recent *recent = rbir_recent_of(index, blocks);

    return &recent->blocks[block & recent->mask];
}

Buffer rbir_pin_recent(Relation index, BlockNumber blocks, BlockNumber block) {
    rbir_recent_block *entry = entry_of(index, blocks, block);
    Buffer buffer = entry->buffer;

    if (++entry->visits == 0)
        entry->visits = VISITS_PER_USE;
    /* Blocks take turns, so that no scan is slower than the next. */
    if (entry->visits > VISITS_AFTER_EVICTION && (entry->visits + block) % VISITS_PER_USE != 0 &&
        buffer > 0 && ReadRecentBuffer(rbir_file_of(index), MAIN_FORKNUM, block, buffer)) {
        pgstat_count_buffer_read(index);
        pgstat_count_buffer_hit(index);
        return buffer;
    }
    buffer = ReadBuffer(index, block);
    entry = entry_of(index, blocks, block);
    /* Temporary buffers are negative. */
    if (entry->buffer != buffer && buffer > 0 && buffer < 1 << BUFFER_BITS)
        *entry =
            (rbir_recent_block){buffer, entry->buffer == InvalidBuffer ? VISITS_AFTER_EVICTION : 0};
    return buffer;
}

const uint8 *rbir_prefetch_block(Relation index, BlockNumber block, int offset, int bytes) {
    Buffer buffer = entry_of(index, 0, block)->buffer;
    const uint8 *page;

    if (buffer <= 0)
        return NULL;
    /* Without a pin the buffer may hold another page by now, which costs nothing but time. */
    page = BufferGetBlock(buffer);
    __builtin_prefetch(page);
    for (int at = offset & -CACHE_LINE; at < offset + bytes; at += CACHE_LINE)
        __builtin_prefetch(page + at, 0, 2);
    return page;
}
