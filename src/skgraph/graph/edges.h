/* The edges between clusters. They are hints: no exact answer rests on them. */
#ifndef RBIR_SKGRAPH_GRAPH_EDGES_H
#define RBIR_SKGRAPH_GRAPH_EDGES_H

#include "skgraph/storage/ranges.h"

typedef struct skgraph_neighbor {
    uint32 cluster;
    BlockNumber block;
    int32 l1; /* from its centroid to the sketch sought */
    bool is_thinned;
    bool is_expanded;
} skgraph_neighbor;

/*
 * Searches best-first from the scheme's first cluster, or among the selected if there is a
 * selection. Gives up to wanted clusters near the sketch, nearest first, and returns how many. If
 * one is enough, it stops at a cluster whose centroid equals the sketch.
 */
int skgraph_follow_edges(skgraph_index *index, const skgraph_layout *layout, const uint8 *sketch,
                         const skgraph_selection *selection, int wanted, bool is_one_enough,
                         skgraph_neighbor *nearest);

/* Gives a new or moved cluster edges to near clusters, and them edges back. Takes no page lock. */
void skgraph_link_cluster(skgraph_index *index, const skgraph_layout *layout, uint32 cluster);

/* Replaces a cluster's edges by the best of those to these others, which are all different. */
void skgraph_relink_cluster(skgraph_index *index, const skgraph_layout *layout, uint32 cluster,
                            const uint32 *others, int count);

#endif
