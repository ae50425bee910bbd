/* Adding a row. */
#ifndef RBIR_SKGRAPH_WRITE_INSERT_H
#define RBIR_SKGRAPH_WRITE_INSERT_H

#include "skgraph/storage/cluster.h"

#include "access/amapi.h"

/* A member, and the memory that it points into. */
typedef struct skgraph_new_row {
    const skgraph_layout *layout;
    skgraph_member member;
    uint64 codes[SKGRAPH_MAX_FILTERS];
    uint8 sketch[RBIR_MAX_SKETCH_BYTES];
} skgraph_new_row;

void skgraph_prepare_row(skgraph_new_row *row, const skgraph_index *index, const Datum *values,
                         const bool *is_null, ItemPointer tid);

/* Chooses a cluster as the index's clustering says, and adds the row. */
void skgraph_insert_row(skgraph_index *index, const skgraph_layout *layout,
                        const skgraph_member *member);

/* Adds the row to this cluster, on an overflow page if it is full. */
void skgraph_append_row(skgraph_index *index, const skgraph_layout *layout, uint32 cluster,
                        const skgraph_member *member);

/* The access method's callback. */
bool skgraph_insert(Relation relation, Datum *values, bool *is_null, ItemPointer tid, Relation heap,
                    IndexUniqueCheck unique, bool is_unchanged, struct IndexInfo *info);

#endif
