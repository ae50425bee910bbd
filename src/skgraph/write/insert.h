/* Adding a row. */
#ifndef RBIR_SKGRAPH_WRITE_INSERT_H
#define RBIR_SKGRAPH_WRITE_INSERT_H

#include "skgraph/storage/cluster.h"

/* A member, and the memory that it points into. */
typedef struct skgraph_new_row {
    const skgraph_layout *layout;
    skgraph_member member;
    uint8 sketch[RBIR_MAX_SKETCH_BYTES];
} skgraph_new_row;

void skgraph_prepare_row(skgraph_new_row *row, Datum value, bool is_null, ItemPointer tid);

/* Chooses a cluster as the index's clustering says, and adds the row. */
void skgraph_insert_row(skgraph_index *index, const skgraph_layout *layout,
                        const skgraph_member *member);

/* Adds the row to this cluster, on an overflow page if it is full. */
void skgraph_append_row(skgraph_index *index, const skgraph_layout *layout, uint32 cluster,
                        const skgraph_member *member);

/*
 * Moves about half of a full cluster's rows to a new one, whose id it returns. The caller holds
 * the cluster's page lock, and links both afterwards.
 */
uint32 skgraph_split(skgraph_index *index, const skgraph_layout *layout, uint32 cluster,
                     BlockNumber block);

/*
 * Looks for a cluster that VACUUM has emptied, and moves it between a full cluster and a row that
 * found no room there. Takes a page lock; the caller holds none.
 */
bool skgraph_recycle_cluster(skgraph_index *index, const skgraph_layout *layout, uint32 full,
                             const skgraph_member *member, uint32 *recycled);

#endif
