/* Reusing empty clusters. */
#ifndef RBIR_SKGRAPH_WRITE_RECYCLE_H
#define RBIR_SKGRAPH_WRITE_RECYCLE_H

#include "skgraph/storage/cluster.h"

/*
 * Looks for a cluster that VACUUM has emptied, and moves it between a full cluster and a row that
 * found no room there. Takes a page lock; the caller holds none.
 */
bool skgraph_recycle_cluster(skgraph_index *index, const skgraph_layout *layout, uint32 full,
                             const skgraph_member *member, uint32 *recycled);

#endif
