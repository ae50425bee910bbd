/* What a backend remembers of an index between scans. */
#include "index/recent.h"

#include "pgstat.h"
#include "port/pg_bitutils.h"
#include "storage/buf_internals.h"

#include "pg/compat.h"

#define CACHE_LINE 64
/* Enough for an index of 1 GB, in 512 kB. */
#define MOST_BUFFERS (1U << 17)

static pg_noinline rbir_recent *make_room(Relation index, BlockNumber blocks) {
    uint32 count = pg_nextpower2_32(Max(1, Min(blocks, MOST_BUFFERS)));
    rbir_recent *recent = MemoryContextAllocZero(
        index->rd_indexcxt, offsetof(rbir_recent, buffers) + count * sizeof(Buffer));

    recent->mask = count - 1;
    if (index->rd_amcache)
        pfree(index->rd_amcache);
    return index->rd_amcache = recent;
}

rbir_recent *rbir_recent_of(Relation index, BlockNumber blocks) {
    rbir_recent *recent = index->rd_amcache;

    return recent && recent->mask + 1 >= Min(blocks, MOST_BUFFERS) ? recent
                                                                   : make_room(index, blocks);
}

static inline Buffer *buffer_of(Relation index, BlockNumber blocks, BlockNumber block) {
    rbir_recent *recent = rbir_recent_of(index, blocks);

    return &recent->buffers[block & recent->mask];
}

/* The short cut does not count as a use, so take it only where one would change nothing. */
static bool is_hottest(Buffer buffer) {
    return BUF_STATE_GET_USAGECOUNT(pg_atomic_read_u32(&GetBufferDescriptor(buffer - 1)->state)) ==
           BM_MAX_USAGE_COUNT;
}

Buffer rbir_pin_recent(Relation relation, BlockNumber blocks, BlockNumber block) {
    Buffer buffer = *buffer_of(relation, blocks, block);

    /* The buffers of temporary relations are negative, and left out. */
    if (buffer > 0 && is_hottest(buffer) &&
        ReadRecentBuffer(rbir_file_of(relation), MAIN_FORKNUM, block, buffer)) {
        pgstat_count_buffer_read(relation);
        pgstat_count_buffer_hit(relation);
        return buffer;
    }
    buffer = ReadBuffer(relation, block);
    return *buffer_of(relation, blocks, block) = buffer;
}

const uint8 *rbir_prefetch_block(Relation index, BlockNumber block, int offset, int bytes) {
    Buffer buffer = *buffer_of(index, 0, block);
    const uint8 *page;

    if (buffer <= 0)
        return NULL;
    /* Without a pin the buffer may hold another page by now, which costs nothing but time. */
    page = BufferGetBlock(buffer);
    __builtin_prefetch(GetBufferDescriptor(buffer - 1), 1);
    __builtin_prefetch(page);
    for (int at = offset & -CACHE_LINE; at < offset + bytes; at += CACHE_LINE)
        __builtin_prefetch(page + at, 0, 2);
    return page;
}
