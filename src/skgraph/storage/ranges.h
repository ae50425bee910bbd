/*
 * Range pages: each cluster's range of codes in each filter column, packed far closer than the
 * directory, so that a filter finds its few clusters among many.
 *
 * A range may be wider than the cluster's rows need, never narrower. It starts out as all codes,
 * and changes only under the cluster's page lock.
 */
#ifndef RBIR_SKGRAPH_STORAGE_RANGES_H
#define RBIR_SKGRAPH_STORAGE_RANGES_H

#include "skgraph/storage/pages.h"

/* A set of clusters. */
typedef struct skgraph_selection {
    uint32 clusters; /* in the index, when it was made */
    uint32 count;
    uint8 *bits;
} skgraph_selection;

static inline bool skgraph_is_selected(const skgraph_selection *selection, uint32 cluster) {
    return cluster < selection->clusters && selection->bits[cluster / 8] >> cluster % 8 & 1;
}

/* The first selected cluster from this one on, or selection->clusters. */
uint32 skgraph_next_selected(const skgraph_selection *selection, uint32 cluster);

/* The clusters that may hold a row that passes. Free the bits after use. */
skgraph_selection skgraph_select(skgraph_index *index, const skgraph_filter *filter);

/* The scheme's clusters that overlap these ranges in the discrete columns, or else lie nearest. */
skgraph_selection skgraph_select_alike(skgraph_index *index, const skgraph_layout *layout,
                                       const skgraph_range *ranges);

void skgraph_read_ranges(skgraph_index *index, uint32 cluster, skgraph_range *ranges);

/* A record of its own, which must come before the rows that need it. */
void skgraph_widen_ranges(skgraph_index *index, const skgraph_layout *layout, uint32 cluster,
                          const skgraph_range *ranges);

/* Sets them anew, after the rows that needed more have left. */
void skgraph_set_ranges(skgraph_index *index, const skgraph_layout *layout, uint32 cluster,
                        const skgraph_range *ranges);

#endif
