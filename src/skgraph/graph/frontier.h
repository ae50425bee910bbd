/*
 * The clusters of a scheme, nearly in the order of their centroids' distance from a sketch.
 *
 * The directory's pages are the level above the clusters: a build puts like clusters on one page.
 * So an edge leads to a whole page, and a search ranks only the pages that its nearest clusters
 * lead to. At worst that is each page once, and in the end it is all.
 */
#ifndef RBIR_SKGRAPH_GRAPH_FRONTIER_H
#define RBIR_SKGRAPH_GRAPH_FRONTIER_H

#include "skgraph/storage/ranges.h"

typedef struct skgraph_frontier skgraph_frontier;

/* The memory that one may come to need. */
int64 skgraph_frontier_bytes(uint32 clusters);

/* Among the ids below a limit, and among the selected if there is a selection. */
skgraph_frontier *skgraph_begin_frontier(skgraph_index *index, const skgraph_layout *layout,
                                         const uint8 *sketch, uint32 clusters,
                                         const skgraph_selection *selection);
bool skgraph_next_cluster(skgraph_frontier *frontier, uint32 *cluster, BlockNumber *block,
                          uint16 *l1);
void skgraph_end_frontier(skgraph_frontier *frontier);

#endif
