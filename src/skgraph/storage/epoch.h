/*
 * Epochs, by which a reader learns that VACUUM has moved rows under it.
 *
 * The meta page's epoch is odd while rows move, and in one epoch no row moves twice. So a pass over
 * the index that lies within an even epoch meets each row once, and two passes within an odd one
 * meet each at least once. Readers take no lock for this, and so it holds on a standby too.
 */
#ifndef RBIR_SKGRAPH_STORAGE_EPOCH_H
#define RBIR_SKGRAPH_STORAGE_EPOCH_H

#include "skgraph/storage/pages.h"

typedef struct skgraph_passes {
    uint32 epoch;
    int count; /* of those that lay within it */
} skgraph_passes;

static inline bool skgraph_rows_move_in(uint32 epoch) {
    return epoch % 2 == 1;
}

uint32 skgraph_read_epoch(skgraph_index *index);

/* Before the first pass. */
static inline skgraph_passes skgraph_begin_passes(skgraph_index *index) {
    return (skgraph_passes){skgraph_read_epoch(index), 0};
}

/* After each pass: whether a row may have escaped all so far. */
bool skgraph_needs_another_pass(skgraph_index *index, skgraph_passes *passes);

/* For VACUUM, of which only one runs at a time. A crash may leave the epoch odd until the next. */
void skgraph_begin_moves(skgraph_index *index);
void skgraph_end_moves(skgraph_index *index);

#endif
