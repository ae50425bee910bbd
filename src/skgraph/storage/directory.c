/* The directory: an append-only array of clusters. */
#include "skgraph/storage/directory.h"

#include "port/pg_bitutils.h"

/* Extents double in size after every four, up to 1,024 pages. */
#define EXTENTS_PER_SIZE 4
#define GREATEST_EXTENT_SHIFT 10

typedef struct place {
    uint32 extent;
    uint32 extent_pages;
    uint32 offset;
} place;

static place place_of(uint32 position) {
    int shift = Min(pg_leftmost_one_pos32(position / EXTENTS_PER_SIZE + 1), GREATEST_EXTENT_SHIFT);
    uint32 rest = position - EXTENTS_PER_SIZE * ((1U << shift) - 1);

    return (place){EXTENTS_PER_SIZE * shift + (rest >> shift), 1U << shift, rest % (1U << shift)};
}

static uint32 pages_per_range_page(const skgraph_index *index) {
    return skgraph_ranges_per_page(index->columns.filters) / SKGRAPH_DIRECTORY_FANOUT;
}

/* A directory page's position among the extents' pages, which include the range pages. */
static uint32 spread(const skgraph_index *index, uint32 position) {
    return index->columns.filters == 0 ? position
                                       : position + position / pages_per_range_page(index) + 1;
}

static BlockNumber block_at(const skgraph_index *index, uint32 spread_position) {
    place at = place_of(spread_position);

    if (at.extent >= index->meta.extent_count)
        skgraph_report_damage(index, SKGRAPH_META_BLOCK, "the directory lacks a page");
    return index->meta.extents[at.extent] + at.offset;
}

static Buffer lock_position(skgraph_index *index, uint32 position, int mode) {
    if (position >= index->meta.directory_pages)
        skgraph_report_damage(index, SKGRAPH_META_BLOCK, "the directory lacks a page");
    return skgraph_lock(index, block_at(index, spread(index, position)), mode,
                        SKGRAPH_DIRECTORY_PAGE, 0);
}

Buffer skgraph_lock_ranges(skgraph_index *index, uint32 cluster, int mode) {
    uint32 position = cluster / SKGRAPH_DIRECTORY_FANOUT;

    if (position >= index->meta.directory_pages)
        skgraph_read_meta(index);
    position -= position % pages_per_range_page(index);
    return skgraph_lock(index, block_at(index, spread(index, position) - 1), mode,
                        SKGRAPH_RANGE_PAGE, 0);
}

static uint32 entries_in(Buffer buffer) {
    return ((const skgraph_header *)rbir_page(buffer))->count;
}

uint32 skgraph_count_clusters(skgraph_index *index) {
    uint32 last, count;
    Buffer buffer;

    skgraph_read_meta(index);
    if (index->meta.directory_pages == 0)
        return 0;
    last = index->meta.directory_pages - 1;
    buffer = lock_position(index, last, BUFFER_LOCK_SHARE);
    count = last * SKGRAPH_DIRECTORY_FANOUT + entries_in(buffer);
    UnlockReleaseBuffer(buffer);
    return count;
}

Buffer skgraph_lock_entry(skgraph_index *index, uint32 cluster, int mode) {
    uint32 position = cluster / SKGRAPH_DIRECTORY_FANOUT;
    Buffer buffer;

    if (position >= index->meta.directory_pages)
        skgraph_read_meta(index);
    buffer = lock_position(index, position, mode);
    if (cluster % SKGRAPH_DIRECTORY_FANOUT >= entries_in(buffer))
        skgraph_report_damage(index, BufferGetBlockNumber(buffer), "a cluster's entry is missing");
    return buffer;
}

skgraph_entry *skgraph_change_entry(skgraph_index *index, rbir_change *change, uint32 cluster) {
    Buffer buffer = skgraph_lock_entry(index, cluster, BUFFER_LOCK_EXCLUSIVE);

    return skgraph_entry_in(rbir_change_page(change, buffer), cluster);
}

const skgraph_entry *skgraph_prefetch_entry(const skgraph_index *index, uint32 cluster) {
    uint32 position = cluster / SKGRAPH_DIRECTORY_FANOUT;
    place at = place_of(spread(index, position));
    int offset = (int)(sizeof(skgraph_directory_page) +
                       cluster % SKGRAPH_DIRECTORY_FANOUT * sizeof(skgraph_entry));
    const uint8 *page;

    if (position >= index->meta.directory_pages || at.extent >= index->meta.extent_count)
        return NULL;
    page = skgraph_prefetch(index, index->meta.extents[at.extent] + at.offset, offset,
                            offsetof(skgraph_entry, bounds));
    return page ? (const skgraph_entry *)(page + offset) : NULL;
}

void skgraph_read_entry(skgraph_index *index, const skgraph_layout *layout, uint32 cluster,
                        skgraph_entry *entry) {
    Buffer buffer = skgraph_lock_entry(index, cluster, BUFFER_LOCK_SHARE);

    *entry = *skgraph_entry_in(rbir_page(buffer), cluster);
    if (entry->scheme != (uint32)layout->number)
        skgraph_report_damage(index, BufferGetBlockNumber(buffer),
                              "a cluster is linked to one of another scheme");
    UnlockReleaseBuffer(buffer);
}

static bool is_range_position(const skgraph_index *index, uint32 spread_position) {
    return index->columns.filters > 0 && spread_position % (pages_per_range_page(index) + 1) == 0;
}

static void format_range_page(void *page, int filters) {
    uint32 capacity = skgraph_ranges_per_page(filters);

    skgraph_format_page(page, SKGRAPH_RANGE_PAGE, 0, BLCKSZ);
    for (uint32 i = 0; i < filters * capacity; i++)
        skgraph_ranges_in(page, filters, 0)[i] = (skgraph_range){0, PG_UINT64_MAX};
    memset(skgraph_schemes_in(page, filters), SKGRAPH_UNKNOWN_SCHEME, capacity);
}

static BlockNumber add_extent(skgraph_index *index, uint32 spread_position) {
    BlockNumber first = skgraph_begin_extent(index);
    PGAlignedBlock blank;

    for (uint32 i = 0; i < place_of(spread_position).extent_pages; i++) {
        if (is_range_position(index, spread_position + i))
            format_range_page(blank.data, index->columns.filters);
        else
            skgraph_format_page(blank.data, SKGRAPH_DIRECTORY_PAGE, 0,
                                sizeof(skgraph_directory_page));
        skgraph_add_to_extent(index, blank.data, 1);
    }
    skgraph_finish_extent(index);
    return first;
}

/* Adds the page at this position, unless another backend has. */
static void extend_directory(skgraph_index *index, uint32 position) {
    Buffer buffer = skgraph_lock_meta(index, BUFFER_LOCK_EXCLUSIVE);
    uint32 last = spread(index, position);
    rbir_change change;
    skgraph_meta_page *meta;

    if (index->meta.directory_pages != position) {
        UnlockReleaseBuffer(buffer);
        return;
    }
    if (place_of(last).extent >= SKGRAPH_MAX_EXTENTS)
        ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
                errmsg("index \"%s\" cannot hold more clusters",
                       RelationGetRelationName(index->relation)),
                errhint("Partition the table."));

    change = skgraph_begin_change(index);
    meta = rbir_change_page(&change, buffer);
    for (uint32 at = position == 0 ? 0 : spread(index, position - 1) + 1; at <= last; at++)
        if (place_of(at).offset == 0)
            meta->extents[meta->extent_count++] = add_extent(index, at);
    meta->directory_pages++;
    rbir_set_used(meta, (char *)&meta->extents[meta->extent_count] - (char *)meta);
    rbir_finish_change(&change);
}

Buffer skgraph_lock_directory_end(skgraph_index *index, uint32 *next_id, uint32 companion,
                                  Buffer *companion_buffer) {
    for (;;) {
        uint32 pages;

        skgraph_read_meta(index);
        pages = index->meta.directory_pages;
        if (pages > 0) {
            uint32 first_id = (pages - 1) * SKGRAPH_DIRECTORY_FANOUT;
            Buffer earlier = companion < first_id
                                 ? skgraph_lock_entry(index, companion, BUFFER_LOCK_EXCLUSIVE)
                                 : InvalidBuffer;
            Buffer last = lock_position(index, pages - 1, BUFFER_LOCK_EXCLUSIVE);

            /* A page with room is still the last. */
            if (entries_in(last) < SKGRAPH_DIRECTORY_FANOUT) {
                *next_id = first_id + entries_in(last);
                if (companion_buffer)
                    *companion_buffer = BufferIsValid(earlier) ? earlier : last;
                return last;
            }
            UnlockReleaseBuffer(last);
            if (BufferIsValid(earlier))
                UnlockReleaseBuffer(earlier);
        }
        extend_directory(index, pages);
    }
}

skgraph_entry *skgraph_append_entry(void *page, const skgraph_layout *layout, BlockNumber block) {
    skgraph_directory_page *directory = page;
    skgraph_entry *entry = &directory->entries[directory->header.count++];

    rbir_set_used(page, (char *)(entry + 1) - (char *)page);
    *entry = (skgraph_entry){
        .block = block, .right = SKGRAPH_NO_CLUSTER, .scheme = layout->number, .bounds.reach = -1};
    for (int i = 0; i < SKGRAPH_EDGES; i++)
        entry->edges[i] = SKGRAPH_NO_CLUSTER;
    return entry;
}
