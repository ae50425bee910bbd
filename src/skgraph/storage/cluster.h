/* One cluster: its sketch page, and its center, radius and bounds. */
#ifndef RBIR_SKGRAPH_STORAGE_CLUSTER_H
#define RBIR_SKGRAPH_STORAGE_CLUSTER_H

#include "skgraph/storage/pages.h"

/* A row with all that the index knows of it, held in memory. */
typedef struct skgraph_member {
    const uint8 *sketch;
    const uint8 *signature;
    const uint64 *codes;
    skgraph_row row;
    int32 side; /* scratch space for skgraph_bisect() */
} skgraph_member;

static inline uint8 *skgraph_head_in(void *page, const skgraph_layout *layout, int row) {
    return (uint8 *)page + sizeof(skgraph_sketch_page) + (size_t)row * layout->stored_head_bytes;
}

static inline uint8 *skgraph_tail_in(void *page, const skgraph_layout *layout, int row) {
    return (uint8 *)page + layout->tails_at + (size_t)row * layout->tail_bytes;
}

static inline void *skgraph_row_in(void *page, const skgraph_layout *layout, int row) {
    return (uint8 *)page + layout->rows_at + (size_t)row * layout->row_bytes;
}

static inline skgraph_row skgraph_get_row(void *page, const skgraph_layout *layout, int row) {
    const skgraph_short_row *stored = skgraph_row_in(page, layout, row);

    if (!layout->has_short_rows)
        return *(const skgraph_row *)skgraph_row_in(page, layout, row);
    return (skgraph_row){BlockIdGetBlockNumber(&stored->block),
                         stored->offset_and_slot % (1 << SKGRAPH_SLOT_BITS),
                         {stored->heap_block, (stored->offset_and_slot >> SKGRAPH_SLOT_BITS) + 1}};
}

static inline uint8 *skgraph_center_in(void *page, const skgraph_layout *layout) {
    return (uint8 *)page + layout->center_at;
}

static inline uint64 *skgraph_codes_in(void *page, const skgraph_layout *layout, int column) {
    return (uint64 *)((uint8 *)page + layout->codes_at) + (size_t)column * layout->capacity;
}

/* Gives the lower or upper corner of a cluster's box: these bytes, or if need be the space's. */
static inline const uint8 *skgraph_corner_of(const skgraph_layout *layout, const uint8 *stored,
                                             uint8 space[2 * SKGRAPH_BOX_BYTES]) {
    if (!layout->is_packed)
        return stored;
    rbir_unpack(stored, SKGRAPH_BOX_BYTES, layout->light, space);
    return space;
}

/* What a cluster's first page says of it. */
typedef struct skgraph_ball {
    double multiple;
    uint8 center[RBIR_MAX_SIGNATURE_BYTES];
} skgraph_ball;

/* A cluster's first page and entry, before it has an id or a block. */
typedef struct skgraph_draft {
    PGAlignedBlock page;
    skgraph_entry entry; /* only the centroid and the bounds */
} skgraph_draft;

/* Locks a sketch page, which must be this cluster's. */
Buffer skgraph_lock_sketches(skgraph_index *index, const skgraph_layout *layout, uint32 cluster,
                             BlockNumber block, int mode);
void skgraph_format_sketch_page(void *page, const skgraph_layout *layout, uint32 cluster);
void skgraph_put_row(void *page, const skgraph_layout *layout, const skgraph_member *member);
void skgraph_set_row(void *page, const skgraph_layout *layout, int row, skgraph_row to);
/* Over a row of the same page or another. */
void skgraph_copy_row(const skgraph_layout *layout, void *page, int row, void *source,
                      int source_row);
void skgraph_get_codes(void *page, const skgraph_layout *layout, int row, uint64 *codes);
void skgraph_get_sketch(void *page, const skgraph_layout *layout, int row, uint8 *sketch);

/* Copies and checks the center and stored radius of a locked first page. */
void skgraph_get_ball(const skgraph_index *index, const skgraph_layout *layout, Buffer buffer,
                      skgraph_ball *ball);
void skgraph_read_ball(skgraph_index *index, const skgraph_layout *layout, uint32 cluster,
                       skgraph_ball *ball);

/* The ranges of a page's codes. */
void skgraph_find_ranges(void *page, const skgraph_layout *layout, skgraph_range *ranges);

/* Narrows the ranges of a cluster of one page to its rows. Takes its page lock. */
void skgraph_fit_ranges(skgraph_index *index, const skgraph_layout *layout, uint32 cluster);

/* The mean of the members' sketches, of which there are at most 2^24. */
void skgraph_find_centroid(const skgraph_member *members, int count, int bytes, uint8 *centroid);

/* The least number of thetas, one or more, that reaches this far. */
double skgraph_multiple_for(double distance, double theta);

/* Widens the entry's bounds to hold this head, and says whether they changed. */
bool skgraph_widen_bounds(skgraph_entry *entry, const skgraph_layout *layout, const uint8 *head);

/* For a cluster of one page: recomputes the centroid, and narrows the bounds. */
void skgraph_fit_entry(skgraph_entry *entry, const skgraph_layout *layout, void *page);

/*
 * Drafts a cluster of these members, centered on the one nearest their centroid. Where it needs a
 * signature that a member lacks, it reads the member's slot.
 */
void skgraph_draft_cluster(skgraph_index *index, const skgraph_layout *layout,
                           const skgraph_member *members, int count, skgraph_draft *draft);

/* Drafts a cluster without rows around a signature. */
void skgraph_draft_empty_cluster(const skgraph_layout *layout, const skgraph_member *center,
                                 double multiple, skgraph_draft *draft);

/* Writes a draft over the images of a cluster's first page and entry, and sets its right. */
void skgraph_apply_draft(const skgraph_draft *draft, uint32 cluster, uint32 right, void *page,
                         skgraph_entry *entry);

/*
 * Adds a drafted cluster that holds no row of any other, and returns its id. With only_first,
 * gives up and returns the scheme's first cluster if it has one by now.
 */
uint32 skgraph_add_cluster(skgraph_index *index, const skgraph_layout *layout,
                           const skgraph_draft *draft, bool only_first);

/* Makes inserts look for room from the cluster's first page again. Needs its page lock. */
void skgraph_forget_filling(skgraph_index *index, const skgraph_layout *layout, uint32 cluster,
                            BlockNumber block);

#endif
