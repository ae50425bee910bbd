/* Splitting a full cluster. */
#ifndef RBIR_SKGRAPH_WRITE_SPLIT_H
#define RBIR_SKGRAPH_WRITE_SPLIT_H

#include "skgraph/storage/cluster.h"

/*
 * Moves about half of a full cluster's rows to a new one, whose id it returns. The caller holds
 * the cluster's page lock, and links both afterwards.
 */
uint32 skgraph_split(skgraph_index *index, const skgraph_layout *layout, uint32 cluster,
                     BlockNumber block);

#endif
