/* Merging thin clusters and overflow pages. Rows move, so both need an odd epoch. */
#ifndef RBIR_SKGRAPH_WRITE_MERGE_H
#define RBIR_SKGRAPH_WRITE_MERGE_H

#include "skgraph/storage/pages.h"

/* What VACUUM has left in a cluster. */
typedef struct skgraph_tally {
    uint16 rows; /* on its first page */
    uint8 scheme;
    bool has_overflow : 1;
    bool has_spare_page : 1; /* two of its pages in a row would fit in one */
} skgraph_tally;

/* Whether the scheme's clusters are so thin that a search would gain by a merge. */
bool skgraph_are_thin(const skgraph_layout *layout, const skgraph_tally *tallies, uint32 clusters);

/* The clusters that it empties stay, for skgraph_recycle_cluster(). */
void skgraph_merge_clusters(skgraph_index *index, const skgraph_layout *layout,
                            const skgraph_tally *tallies, uint32 clusters);

/* Joins a cluster's pages where they fit in one, and counts those that it frees. */
int skgraph_merge_overflow(skgraph_index *index, const skgraph_layout *layout, uint32 cluster);

#endif
