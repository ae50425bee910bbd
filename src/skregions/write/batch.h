/* Rows that are gathered and sorted in memory. */
#ifndef RBIR_SKREGIONS_BATCH_H
#define RBIR_SKREGIONS_BATCH_H

#include "skregions/write/writer.h"

/* The most memory that a posting takes, while it is sorted. */
#define SKREGIONS_BATCH_BYTES (2 * sizeof(skregions_posting) + sizeof(ItemPointerData))

typedef struct skregions_batch {
    uint32 first_row; /* the number of the first TID */
    uint32 rows, count, capacity;
    ItemPointerData *tids;
    skregions_posting *postings;
} skregions_batch;

skregions_batch skregions_begin_batch(uint32 capacity);

/* Adds entries to the last row, or to a new one if the TID is given. They must fit. */
void skregions_add_to_batch(skregions_batch *batch, const ItemPointerData *tid,
                            const rbir_regionset *entries);

void skregions_sort_batch(skregions_batch *batch);

/* Sorts the batch and writes it as a whole run. */
void skregions_write_batch(skregions_batch *batch, skregions_writer *writer);

void skregions_end_batch(skregions_batch *batch);

#endif
