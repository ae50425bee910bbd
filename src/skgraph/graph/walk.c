/* The walk over sketch pages that scans, VACUUM and the checker share. */
#include "skgraph/graph/walk.h"

#include <math.h>

#include "miscadmin.h"
#include "utils/memutils.h"

#include "emd/l1.h"
#include "skgraph/storage/cluster.h"
#include "skgraph/storage/directory.h"
#include "skgraph/storage/epoch.h"

/* rbir_l1_to_box() takes a multiple of so many bytes. */
#define BOX_UNIT 16
#define RANK_BUCKETS 512
#define RANKED_PART 8
#define TOUCHED_TOGETHER 8
#define STOPS_FROM_FRONTIER 8
/* Once pages have to be read in, so many are asked for ahead. */
#define REQUESTED_AHEAD 256
/* But none that follows this closely on the one before: the system's own read-ahead is faster. */
#define ADJACENT_BLOCKS 16

static void begin(skgraph_walk *walk, skgraph_index *index, uint32 schemes) {
    uint32 clusters = skgraph_count_clusters(index);

    *walk = (skgraph_walk){.index = index,
                           .clusters = clusters,
                           .schemes = schemes,
                           .epoch = skgraph_epoch_of(&index->meta),
                           .room = SKGRAPH_DIRECTORY_FANOUT,
                           .next = InvalidBlockNumber,
                           .right = SKGRAPH_NO_CLUSTER};
}

void skgraph_begin_walk(skgraph_walk *walk, skgraph_index *index, uint32 schemes) {
    begin(walk, index, schemes);
    walk->stops = palloc(walk->room * sizeof(skgraph_stop));
}

void skgraph_begin_search_walk(skgraph_walk *walk, skgraph_index *index, uint32 schemes,
                               const skgraph_key *key, const skgraph_filter *filter,
                               skgraph_walk_order order) {
    int64 bytes = Min((int64)work_mem * 1024, (int64)MaxAllocSize);
    uint32 visited;

    begin(walk, index, schemes);
    walk->key = key;
    walk->skips_empty = true;
    walk->is_ranked = order != SKGRAPH_BY_ID;
    visited = walk->clusters;
    if (filter->count > 0) {
        walk->selection = skgraph_select(index, filter);
        walk->clusters = walk->selection.clusters;
        visited = walk->selection.count;
    }
    if (order == SKGRAPH_NEAREST_FIRST && skgraph_frontier_bytes(visited) <= bytes)
        walk->frontier = skgraph_begin_frontier(index, key->layout, key->sketch, walk->clusters,
                                                walk->selection.bits ? &walk->selection : NULL);
    else if (key) /* two arrays of stops, in half of work_mem */
        walk->room += (int)Min(bytes / 4 / (int64)sizeof(skgraph_stop), visited);
    walk->stops = palloc(walk->room * sizeof(skgraph_stop));
}

void skgraph_end_walk(skgraph_walk *walk) {
    if (walk->frontier)
        skgraph_end_frontier(walk->frontier);
    if (walk->selection.bits)
        pfree(walk->selection.bits);
    pfree(walk->stops);
}

static float bound_cluster(const skgraph_key *key, const skgraph_entry *entry) {
    const skgraph_layout *layout = key->layout;
    const skgraph_bounds *bounds = &entry->bounds;
    uint8 space[2][2 * SKGRAPH_BOX_BYTES];
    const uint8 *low, *high;
    int by_reach, by_box;

    if (!layout->sketcher->bound_of_l1)
        return 0;
    by_reach =
        RBIR_KERNEL(rbir_l1)(key->sketch, entry->centroid, layout->head_bytes) - bounds->reach;
    low = skgraph_corner_of(layout, bounds->low, space[0]);
    high = skgraph_corner_of(layout, bounds->high, space[1]);
    by_box = RBIR_KERNEL(rbir_l1_to_box)(key->sketch, low, high, layout->box_bytes);
    if (layout->light > 0)
        by_box += RBIR_KERNEL(rbir_l1_to_box)(key->sketch, low, high,
                                              (int)TYPEALIGN_DOWN(BOX_UNIT, layout->light)) *
                  (RBIR_PACKED_ONE - RBIR_LIGHT_ONE) / RBIR_LIGHT_ONE;
    return rbir_float_below(layout->sketcher->bound_of_l1(key->prepared, Max(by_reach, by_box)));
}

static void add_stop(skgraph_walk *walk, uint32 cluster, const skgraph_entry *entry) {
    const skgraph_key *key = walk->key;
    const float *floor = skgraph_floor_of(walk->floors, cluster);
    skgraph_stop stop = {cluster, entry->block, .scheme = entry->scheme};

    if (walk->skips_empty && !skgraph_leads_to_rows(entry, walk->clusters))
        return;
    if (walk->is_ranked)
        stop.l1 = RBIR_KERNEL(rbir_l1)(key->sketch, entry->centroid, key->layout->sketch_bytes);
    /* The bounds say nothing of rows split off since the walk began. */
    if (key && !skgraph_is_split_since(entry->right, walk->clusters))
        stop.bound = floor && *floor > 0 ? *floor : bound_cluster(key, entry);
    walk->stops[walk->count++] = stop;
}

static bool find_unread(skgraph_walk *walk) {
    if (walk->selection.bits)
        walk->unread = skgraph_next_selected(&walk->selection, walk->unread);
    return walk->unread < walk->clusters;
}

/* Appends stops from the directory while a page of them fits. */
static void read_directory(skgraph_walk *walk) {
    while (find_unread(walk) && walk->count + (int)SKGRAPH_DIRECTORY_FANOUT <= walk->room) {
        uint32 end = Min((walk->unread / SKGRAPH_DIRECTORY_FANOUT + 1) * SKGRAPH_DIRECTORY_FANOUT,
                         walk->clusters);
        const skgraph_entry *upcoming = skgraph_prefetch_entry(walk->index, end);
        Buffer buffer;

        CHECK_FOR_INTERRUPTS();
        buffer = skgraph_lock_entry(walk->index, end - 1, BUFFER_LOCK_SHARE);
        for (; walk->unread < end; walk->unread++) {
            const skgraph_entry *entry = skgraph_entry_in(rbir_page(buffer), walk->unread);

            if (upcoming)
                skgraph_prefetch_ranked_part(upcoming++);
            if (entry->scheme >= SKGRAPH_SCHEMES)
                skgraph_report_damage(walk->index, BufferGetBlockNumber(buffer),
                                      "a cluster is of an unknown scheme");
            if (walk->schemes & (1U << entry->scheme) &&
                (!walk->selection.bits || skgraph_is_selected(&walk->selection, walk->unread)))
                add_stop(walk, walk->unread, entry);
        }
        UnlockReleaseBuffer(buffer);
    }
}

/*
 * A counting sort on the top bits of the L1 distance: the order only has to be rough. Past the
 * nearest few it stays that of the file, in which pages lie closer together in memory.
 */
static void rank_stops(skgraph_walk *walk, int nearest) {
    int starts[RANK_BUCKETS + 1] = {0};
    skgraph_stop *ranked = palloc(walk->room * sizeof(skgraph_stop));
    int greatest = 0, shift = 0, last = 0;

    for (int i = 0; i < walk->count; i++)
        greatest = Max(greatest, walk->stops[i].l1);
    while (greatest >> shift >= RANK_BUCKETS)
        shift++;
    for (int i = 0; i < walk->count; i++)
        starts[(walk->stops[i].l1 >> shift) + 1]++;
    for (; last < RANK_BUCKETS - 1 && starts[last] < nearest; last++)
        starts[last + 1] += starts[last];
    for (int i = 0; i < walk->count; i++)
        ranked[starts[Min(walk->stops[i].l1 >> shift, last)]++] = walk->stops[i];
    pfree(walk->stops);
    walk->stops = ranked;
}

/* Keeps the stops still ahead, so that each page is prefetched in time. */
static void read_frontier(skgraph_walk *walk) {
    skgraph_stop stop = {.scheme = walk->key->layout->number};

    walk->count -= walk->position;
    memmove(walk->stops, walk->stops + walk->position, walk->count * sizeof(skgraph_stop));
    walk->position = walk->requested = walk->touched = 0;
    while (walk->count <= STOPS_FROM_FRONTIER &&
           skgraph_next_cluster(walk->frontier, &stop.cluster, &stop.block, &stop.l1))
        walk->stops[walk->count++] = stop;
}

static void enter_cluster(skgraph_walk *walk, uint32 cluster, BlockNumber block) {
    walk->cluster = cluster;
    walk->first_block = walk->block = block;
    walk->right = SKGRAPH_NO_CLUSTER;
}

/* The processor looks up the addresses of several pages as fast as that of one. */
static void touch_stops(skgraph_walk *walk, double limit) {
    walk->touched = walk->position;
    for (int count = 0; walk->touched < walk->count && count < TOUCHED_TOGETHER; walk->touched++) {
        if (walk->stops[walk->touched].bound <= limit) {
            skgraph_prefetch(walk->index, walk->stops[walk->touched].block, BLCKSZ / 2, 1);
            count++;
        }
    }
}

static void prefetch_next_stop(skgraph_walk *walk, double limit) {
    while (walk->position < walk->count && walk->stops[walk->position].bound > limit)
        walk->position++;
    if (walk->position >= walk->touched)
        touch_stops(walk, limit);
    walk->upcoming = walk->position < walk->count
                         ? skgraph_prefetch(walk->index, walk->stops[walk->position].block, 0, 0)
                         : NULL;
}

static void request_from_disk(skgraph_walk *walk, double limit) {
    int end = Min(walk->position + REQUESTED_AHEAD, walk->count);

    for (int i = Max(walk->requested, walk->position); i < end; i++)
        if (walk->stops[i].bound <= limit && i > 0 &&
            (walk->frontier || walk->stops[i].block - walk->stops[i - 1].block > ADJACENT_BLOCKS))
            PrefetchBuffer(walk->index->relation, MAIN_FORKNUM, walk->stops[i].block);
    walk->requested = end;
}

static bool step_to_stop(skgraph_walk *walk, double limit) {
    if (walk->frontier && walk->count - walk->position <= 1)
        read_frontier(walk);
    if (skgraph_is_cold(walk->index))
        request_from_disk(walk, limit);
    for (;;) {
        while (walk->position < walk->count) {
            const skgraph_stop *stop = &walk->stops[walk->position++];

            if (stop->bound <= limit) {
                walk->layout = skgraph_layout_of(walk->index, stop->scheme);
                walk->steps = 0;
                walk->l1 = stop->l1;
                enter_cluster(walk, stop->cluster, stop->block);
                if (walk->key)
                    prefetch_next_stop(walk, limit);
                return true;
            }
        }
        if (walk->frontier || walk->unread == walk->clusters)
            return false;
        walk->position = walk->count = walk->requested = walk->touched = 0;
        read_directory(walk);
        if (walk->is_ranked)
            rank_stops(walk, walk->count / RANKED_PART);
    }
}

bool skgraph_step(skgraph_walk *walk, double limit) {
    CHECK_FOR_INTERRUPTS();
    if (walk->next != InvalidBlockNumber) {
        walk->block = walk->next;
    } else if (skgraph_is_split_since(walk->right, walk->clusters)) {
        skgraph_entry entry;

        skgraph_read_entry(walk->index, walk->layout, walk->right, &entry);
        enter_cluster(walk, walk->right, entry.block);
    } else {
        return step_to_stop(walk, limit);
    }
    if (++walk->steps > walk->index->blocks)
        skgraph_report_damage(walk->index, walk->block, "links between pages form a cycle");
    return true;
}

/* The bound is for heads, so it gets their part of the L1 distance. */
double skgraph_distance_to_centroid(const skgraph_walk *walk) {
    const skgraph_layout *layout = walk->key->layout;

    if (!layout->sketcher->bound_of_l1)
        return 0;
    return layout->sketcher->bound_of_l1(walk->key->prepared,
                                         walk->l1 * layout->head_bytes / layout->sketch_bytes);
}

/* An overflow page may have been freed and reused since the page before named it. */
static Buffer lock_overflow_page(skgraph_walk *walk, int mode) {
    Buffer buffer = skgraph_pin(walk->index, walk->block);
    const skgraph_sketch_page *page = rbir_page(buffer);

    LockBuffer(buffer, mode);
    if (page->header.kind == SKGRAPH_SKETCH_PAGE && page->cluster == walk->cluster) {
        skgraph_check_page(walk->index, buffer, SKGRAPH_SKETCH_PAGE, walk->layout->number);
        walk->next = page->next;
        return buffer;
    }
    UnlockReleaseBuffer(buffer);
    /* If so, this pass does not count, and any page will do in its place. */
    if (skgraph_read_epoch(walk->index) != walk->epoch)
        walk->block = walk->first_block;
    walk->next = InvalidBlockNumber;
    return skgraph_lock_sketches(walk->index, walk->layout, walk->cluster, walk->block, mode);
}

Buffer skgraph_lock_step(skgraph_walk *walk, int mode) {
    const skgraph_sketch_page *page;
    Buffer buffer;

    if (walk->block != walk->first_block)
        return lock_overflow_page(walk, mode);
    buffer = skgraph_lock_sketches(walk->index, walk->layout, walk->cluster, walk->block, mode);
    page = rbir_page(buffer);
    walk->next = page->next;
    walk->right = page->right;
    return buffer;
}

void skgraph_unlock_step(const skgraph_walk *walk, Buffer buffer) {
    const skgraph_layout *layout = walk->layout;

    LockBuffer(buffer, BUFFER_LOCK_UNLOCK);
    if (walk->upcoming)
        for (int at = layout->late_heads_at; at < layout->tails_at; at += SKGRAPH_CACHE_LINE)
            __builtin_prefetch(walk->upcoming + at);
    ReleaseBuffer(buffer);
}
