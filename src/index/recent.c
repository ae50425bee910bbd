/* What a backend remembers of an index between scans. */
#include "skgraph/storage/recent.h"

#include "pgstat.h"
#include "port/pg_bitutils.h"
#include "storage/buf_internals.h"

/* Enough for an index of 1 GB, in 512 kB. */
#define MOST_BUFFERS (1U << 17)

static pg_noinline skgraph_recent *make_room(const skgraph_index *index) {
    Relation relation = index->relation;
    uint32 count = pg_nextpower2_32(Max(1, Min(index->blocks, MOST_BUFFERS)));
    skgraph_recent *recent = MemoryContextAllocZero(
        relation->rd_indexcxt, offsetof(skgraph_recent, buffers) + count * sizeof(Buffer));

    recent->mask = count - 1;
    if (relation->rd_amcache)
        pfree(relation->rd_amcache);
    return relation->rd_amcache = recent;
}

static inline skgraph_recent *recent_of(const skgraph_index *index) {
    skgraph_recent *recent = index->relation->rd_amcache;

    return recent && recent->mask + 1 >= Min(index->blocks, MOST_BUFFERS) ? recent
                                                                          : make_room(index);
}

skgraph_recent *skgraph_recent_of(const skgraph_index *index) {
    return recent_of(index);
}

static inline Buffer *buffer_of(const skgraph_index *index, BlockNumber block) {
    skgraph_recent *recent = recent_of(index);

    return &recent->buffers[block & recent->mask];
}

/* The short cut does not count as a use, so take it only where one would change nothing. */
static bool is_hottest(Buffer buffer) {
    return BUF_STATE_GET_USAGECOUNT(pg_atomic_read_u32(&GetBufferDescriptor(buffer - 1)->state)) ==
           BM_MAX_USAGE_COUNT;
}

Buffer skgraph_pin_recent(const skgraph_index *index, BlockNumber block) {
    Relation relation = index->relation;
    Buffer buffer = *buffer_of(index, block);

    /* The buffers of temporary relations are negative, and left out. */
    if (buffer > 0 && is_hottest(buffer) &&
        ReadRecentBuffer(rbir_file_of(relation), MAIN_FORKNUM, block, buffer)) {
        pgstat_count_buffer_read(relation);
        pgstat_count_buffer_hit(relation);
        return buffer;
    }
    buffer = ReadBuffer(relation, block);
    return *buffer_of(index, block) = buffer;
}

const uint8 *skgraph_prefetch(const skgraph_index *index, BlockNumber block, int offset,
                              int bytes) {
    Buffer buffer = *buffer_of(index, block);
    const uint8 *page;

    if (buffer <= 0)
        return NULL;
    /* Without a pin the buffer may hold another page by now, which costs nothing but time. */
    page = BufferGetBlock(buffer);
    __builtin_prefetch(GetBufferDescriptor(buffer - 1), 1);
    __builtin_prefetch(page);
    for (int at = offset & -SKGRAPH_CACHE_LINE; at < offset + bytes; at += SKGRAPH_CACHE_LINE)
        __builtin_prefetch(page + at, 0, 2);
    return page;
}
