/* The rows of a build, in a temporary file, handed out in groups that fit in memory. */
#ifndef RBIR_SKGRAPH_BUILD_SPOOL_H
#define RBIR_SKGRAPH_BUILD_SPOOL_H

#include "skgraph/storage/cluster.h"

typedef struct skgraph_spool skgraph_spool;

typedef void (*skgraph_group_callback)(void *state, const skgraph_layout *layout,
                                       skgraph_member *members, int count);

skgraph_spool *skgraph_begin_spool(const skgraph_layout *layout);
void skgraph_spool_row(skgraph_spool *spool, const skgraph_member *member);

/* Calls back with groups of like rows, each within maintenance_work_mem, and frees the spool. */
void skgraph_drain_spool(skgraph_spool *spool, skgraph_group_callback take, void *state);

#endif
