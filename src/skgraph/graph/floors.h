/*
 * What a scan has learned of clusters: for each, a lower bound on the distances of its rows. Its
 * later walks pass over most clusters by these.
 *
 * A row that joins a cluster later is newer than the scan's snapshot, unless VACUUM has moved it
 * there. So floors hold for as long as one even epoch lasts.
 */
#ifndef RBIR_SKGRAPH_GRAPH_FLOORS_H
#define RBIR_SKGRAPH_GRAPH_FLOORS_H

#include "skgraph/storage/epoch.h"

/* It starts as zeros. */
typedef struct skgraph_floors {
    uint32 epoch, clusters;
    float *bounds;
} skgraph_floors;

/* Before each walk. Says whether it may note and use floors. */
bool skgraph_renew_floors(skgraph_floors *floors, uint32 epoch, uint32 clusters);

/* NULL for a cluster that is newer than the floors. */
static inline float *skgraph_floor_of(const skgraph_floors *floors, uint32 cluster) {
    return floors && cluster < floors->clusters ? &floors->bounds[cluster] : NULL;
}

#endif
