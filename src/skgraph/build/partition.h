/* Divides the rows of a build into clusters of equal discrete codes and like sketches. */
#ifndef RBIR_SKGRAPH_BUILD_PARTITION_H
#define RBIR_SKGRAPH_BUILD_PARTITION_H

#include "skgraph/build/spool.h"

/* Calls back with each cluster. One that is larger than a page holds duplicates only. */
void skgraph_partition(const skgraph_layout *layout, uint32 discrete, skgraph_member *members,
                       int count, skgraph_group_callback take, void *state);

#endif
