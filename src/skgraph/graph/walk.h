/*
 * The walk over sketch pages that scans, VACUUM and the checker share.
 *
 * It counts the clusters once, visits each of those, and from there follows `right` while that
 * leads to a later cluster, which holds rows split off since. So it meets every row that was in
 * the index at its start, and still is, exactly once, without holding a lock in between. Only
 * VACUUM can upset that, by moving rows: see storage/epoch.h.
 */
#ifndef RBIR_SKGRAPH_GRAPH_WALK_H
#define RBIR_SKGRAPH_GRAPH_WALK_H

#include "skgraph/graph/floors.h"
#include "skgraph/graph/frontier.h"

#define SKGRAPH_ALL_SCHEMES ((1U << SKGRAPH_SCHEMES) - 1)

/* A signature that is searched for, with the distance from it that rows may have. */
typedef struct skgraph_key {
    const skgraph_layout *layout;
    double radius;
    void *prepared;                      /* by the scheme's sketcher */
    uint8 sketch[RBIR_MAX_SKETCH_BYTES]; /* or its point among sketches */
    uint8 signature[RBIR_MAX_SIGNATURE_BYTES];
} skgraph_key;

/* A cluster still to visit. */
typedef struct skgraph_stop {
    uint32 cluster;
    BlockNumber block;
    float bound; /* no row that the visit will meet is nearer the key */
    uint16 l1;   /* from the key's sketch to the centroid */
    uint16 scheme;
} skgraph_stop;

typedef enum skgraph_walk_order {
    SKGRAPH_BY_ID,
    SKGRAPH_NEAR_FIRST,    /* the nearest eighth roughly in order, and then the rest by id */
    SKGRAPH_NEAREST_FIRST, /* through a frontier, if work_mem allows one */
} skgraph_walk_order;

typedef struct skgraph_walk {
    skgraph_index *index;
    uint32 clusters; /* at the start */
    uint32 schemes;  /* a bit for each scheme to visit */
    const skgraph_key *key;
    uint32 epoch; /* at the start */
    bool is_ranked, skips_empty;
    skgraph_selection selection; /* unless its bits are NULL, only these clusters are visited */
    skgraph_frontier *frontier;
    const skgraph_floors *floors; /* may be set before the first step */

    /* The directory is read a batch at a time, to keep to work_mem. */
    uint32 unread;
    skgraph_stop *stops;
    int room, count, position;
    int touched;   /* the stops before this one have been prefetched, a line or two of each */
    int requested; /* the stops before this one have been asked of the disk */

    /* The current page. */
    const skgraph_layout *layout;
    uint32 cluster;
    uint16 l1; /* as in its stop */
    BlockNumber first_block, block;
    const uint8 *upcoming; /* for prefetching the next stop's page; may be NULL */

    /* What the cluster's pages said comes next. */
    BlockNumber next;
    uint32 right;
    BlockNumber steps; /* since the last stop: more than there are blocks means a cycle */
} skgraph_walk;

/* Visits the clusters of these schemes in the order of their ids. */
void skgraph_begin_walk(skgraph_walk *walk, skgraph_index *index, uint32 schemes);

/* Leaves out clusters that are empty or that the filter excludes. Any order but by id needs a key.
 */
void skgraph_begin_search_walk(skgraph_walk *walk, skgraph_index *index, uint32 schemes,
                               const skgraph_key *key, const skgraph_filter *filter,
                               skgraph_walk_order order);

/* Moves to the next page, passing over clusters that lie wholly beyond the limit. */
bool skgraph_step(skgraph_walk *walk, double limit);

/* Roughly, from the key to the current cluster of a ranked walk. */
double skgraph_distance_to_centroid(const skgraph_walk *walk);

/* Locks the current page and notes where it leads. Call it once after every step. */
Buffer skgraph_lock_step(skgraph_walk *walk, int mode);

/* Releases a page that a search has filtered, and meanwhile fetches from the next. */
void skgraph_unlock_step(const skgraph_walk *walk, Buffer buffer);

/* Makes the next step leave the current cluster. */
static inline void skgraph_skip_overflow(skgraph_walk *walk) {
    walk->next = InvalidBlockNumber;
}

void skgraph_end_walk(skgraph_walk *walk);

#endif
