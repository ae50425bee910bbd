/* The paper's Algorithms 1 and 2, which go by exact distances between centers. */
#ifndef RBIR_SKGRAPH_GRAPH_PAPER_H
#define RBIR_SKGRAPH_GRAPH_PAPER_H

#include "skgraph/storage/cluster.h"
#include "skgraph/graph/walk.h"

/* Moves a walk to its next cluster and reads that one's center and radius. */
bool skgraph_next_ball(skgraph_walk *walk, skgraph_ball *ball);

/*
 * Definition 5. Returns true and the cluster that takes the signature, or false and the radius, in
 * thetas, of the cluster that it must found.
 */
bool skgraph_distribute(skgraph_index *index, const skgraph_layout *layout, const uint8 *signature,
                        uint32 *cluster, double *multiple);

/* The first step of Algorithm 2. False if the scheme has no cluster. */
bool skgraph_find_nearest_center(skgraph_index *index, const skgraph_layout *layout,
                                 const uint8 *signature, uint8 *center);

/* Whether two centers at this distance have an edge in the paper's graph. */
static inline bool skgraph_are_adjacent(const skgraph_index *index, const skgraph_layout *layout,
                                        double distance) {
    return distance <= index->meta.k * skgraph_theta(index, layout);
}

#endif
