/* The walk over sketch pages that scans, VACUUM and the checker share. */
#include "skgraph/graph/walk.h"

#include <math.h>

#include "miscadmin.h"
#include "utils/memutils.h"

#include "emd/l1.h"
#include "skgraph/storage/cluster.h"
#include "skgraph/storage/directory.h"
#include "skgraph/graph/edges.h"

#define RANK_BUCKETS 512
#define RANKED_PART 8
/* Finding a cluster along edges costs as much as ranking this many, and more in a wide search. */
#define COST_BY_EDGES 50
#define MOST_BY_EDGES 1024
/* A narrower search may end far from the query, and every row nearer than its first ones is lost.
 */
#define LEAST_BY_EDGES 32

static void begin(skgraph_walk *walk, skgraph_index *index, uint32 schemes,
                  const skgraph_key *key) {
    /* Two arrays of stops, in an eighth of work_mem. */
    int64 affordable = Min((int64)work_mem * 1024 / 16, (int64)MaxAllocSize) / sizeof(skgraph_stop);
    uint32 clusters = skgraph_count_clusters(index);

    *walk = (skgraph_walk){.index = index,
                           .clusters = clusters,
                           .schemes = schemes,
                           .key = key,
                           .farthest = PG_UINT16_MAX,
                           .next = InvalidBlockNumber,
                           .right = SKGRAPH_NO_CLUSTER};
    walk->room = (int)(key ? Min(affordable, clusters) : 0) + (int)SKGRAPH_DIRECTORY_FANOUT;
    walk->stops = palloc(walk->room * sizeof(skgraph_stop));
}

void skgraph_begin_walk(skgraph_walk *walk, skgraph_index *index, uint32 schemes) {
    begin(walk, index, schemes, NULL);
}

void skgraph_begin_search_walk(skgraph_walk *walk, skgraph_index *index, const skgraph_key *key,
                               bool is_ranked) {
    begin(walk, index, 1U << key->layout->number, key);
    walk->is_ranked = is_ranked;
}

void skgraph_end_walk(skgraph_walk *walk) {
    pfree(walk->stops);
}

static bool is_split_since(const skgraph_walk *walk, uint32 right) {
    return right != SKGRAPH_NO_CLUSTER && right >= walk->clusters;
}

static float bound_cluster(const skgraph_key *key, const skgraph_entry *entry) {
    const skgraph_layout *layout = key->layout;
    const skgraph_bounds *bounds = &entry->bounds;
    int by_reach, by_box;

    if (!layout->sketcher->bound_of_l1)
        return 0;
    by_reach =
        RBIR_KERNEL(rbir_l1)(key->sketch, entry->centroid, layout->head_bytes) - bounds->reach;
    by_box = RBIR_KERNEL(rbir_l1_to_box)(key->sketch, bounds->low, bounds->high, layout->box_bytes);
    return rbir_float_below(layout->sketcher->bound_of_l1(key->prepared, Max(by_reach, by_box)));
}

static void add_stop(skgraph_walk *walk, uint32 cluster, const skgraph_entry *entry) {
    const skgraph_key *key = walk->key;
    skgraph_stop stop = {cluster, entry->block, .scheme = entry->scheme};

    if (key) {
        if (walk->is_ranked)
            stop.l1 = RBIR_KERNEL(rbir_l1)(key->sketch, entry->centroid, key->layout->sketch_bytes);
        if (stop.l1 > walk->farthest)
            return;
        /* The bounds say nothing of rows split off since the walk began. */
        if (!is_split_since(walk, entry->right)) {
            if (entry->bounds.reach < 0)
                return;
            stop.bound = bound_cluster(key, entry);
        }
    }
    walk->stops[walk->count++] = stop;
}

/* Appends stops from the directory while a page of them fits. */
static void read_directory(skgraph_walk *walk) {
    while (walk->unread < walk->clusters &&
           walk->count + (int)SKGRAPH_DIRECTORY_FANOUT <= walk->room) {
        uint32 end = Min(walk->unread + SKGRAPH_DIRECTORY_FANOUT, walk->clusters);
        const skgraph_entry *upcoming = skgraph_prefetch_entry(walk->index, end);
        Buffer buffer;

        CHECK_FOR_INTERRUPTS();
        buffer = skgraph_lock_entry(walk->index, end - 1, BUFFER_LOCK_SHARE);
        for (; walk->unread < end; walk->unread++) {
            const skgraph_entry *entry = skgraph_entry_in(rbir_page(buffer), walk->unread);

            if (upcoming) {
                __builtin_prefetch(upcoming->centroid, 0, 2);
                __builtin_prefetch(&upcoming->scheme, 0, 2);
                upcoming++;
            }
            if (entry->scheme >= SKGRAPH_SCHEMES)
                skgraph_report_damage(walk->index, BufferGetBlockNumber(buffer),
                                      "a cluster is of an unknown scheme");
            if (walk->schemes & (1U << entry->scheme))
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

static bool choose_by_edges(skgraph_walk *walk, int wanted) {
    const skgraph_layout *layout = walk->key->layout;
    skgraph_neighbor nearest[MOST_BY_EDGES];

    if (wanted > (int)Min(MOST_BY_EDGES, walk->clusters / COST_BY_EDGES) ||
        skgraph_follow_edges(walk->index, layout, walk->key->sketch, walk->clusters,
                             Max(wanted, LEAST_BY_EDGES), false, nearest) < wanted)
        return false;
    for (int i = 0; i < wanted; i++)
        walk->stops[i] =
            (skgraph_stop){nearest[i].cluster, nearest[i].block, .scheme = layout->number};
    walk->count = wanted;
    walk->unread = walk->clusters;
    return true;
}

bool skgraph_narrow_walk(skgraph_walk *walk, int64 clusters) {
    if (clusters >= walk->clusters || clusters + 2 * (int64)SKGRAPH_DIRECTORY_FANOUT > walk->room)
        return false;
    if (choose_by_edges(walk, (int)clusters))
        return true;
    /* Short batches soon show which L1 distances are too great to keep. */
    walk->room = (int)Min(walk->room, 2 * (clusters + SKGRAPH_DIRECTORY_FANOUT));
    while (walk->unread < walk->clusters) {
        read_directory(walk);
        rank_stops(walk, (int)clusters);
        if (walk->count > clusters) {
            walk->count = (int)clusters;
            walk->farthest = 0;
            for (int i = 0; i < walk->count; i++)
                walk->farthest = Max(walk->farthest, walk->stops[i].l1);
        }
    }
    return true;
}

static void enter_cluster(skgraph_walk *walk, uint32 cluster, BlockNumber block) {
    walk->cluster = cluster;
    walk->first_block = walk->block = block;
    walk->right = SKGRAPH_NO_CLUSTER;
}

static void prefetch_next_stop(skgraph_walk *walk, double limit) {
    while (walk->position < walk->count && walk->stops[walk->position].bound > limit)
        walk->position++;
    walk->upcoming = walk->position < walk->count
                         ? skgraph_prefetch(walk->index, walk->stops[walk->position].block, 0, 0)
                         : NULL;
}

static bool step_to_stop(skgraph_walk *walk, double limit) {
    for (;;) {
        while (walk->position < walk->count) {
            const skgraph_stop *stop = &walk->stops[walk->position++];

            if (stop->bound <= limit) {
                walk->layout = skgraph_layout_of(stop->scheme);
                walk->steps = 0;
                enter_cluster(walk, stop->cluster, stop->block);
                if (walk->key)
                    prefetch_next_stop(walk, limit);
                return true;
            }
        }
        if (walk->unread == walk->clusters)
            return false;
        walk->position = walk->count = 0;
        read_directory(walk);
        if (walk->is_ranked)
            rank_stops(walk, walk->count / RANKED_PART);
    }
}

bool skgraph_step(skgraph_walk *walk, double limit) {
    CHECK_FOR_INTERRUPTS();
    if (walk->next != InvalidBlockNumber) {
        walk->block = walk->next;
    } else if (is_split_since(walk, walk->right)) {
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

Buffer skgraph_lock_step(skgraph_walk *walk, int mode) {
    Buffer buffer =
        skgraph_lock_sketches(walk->index, walk->layout, walk->cluster, walk->block, mode);
    const skgraph_sketch_page *page = rbir_page(buffer);

    walk->next = page->next;
    if (walk->block == walk->first_block)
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
