/*
 * Voronoi cells of about as many rows each, learned from a sample. Unlike a tree's cuts, their
 * borders seldom run through a natural group, so the clusters within them come out tighter.
 */
#ifndef RBIR_SKGRAPH_BUILD_CELLS_H
#define RBIR_SKGRAPH_BUILD_CELLS_H

#include "skgraph/storage/cluster.h"

#define SKGRAPH_MOST_CELLS 256

typedef struct skgraph_cells skgraph_cells;

/* Each cell is meant for so many rows. Reorders the sample. Free the cells with pfree(). */
skgraph_cells *skgraph_learn_cells(skgraph_member *sample, int count, int bytes, int cells,
                                   int64 rows_each);

/* The nearest cell that is not yet full. So even equal rows are parted. */
int skgraph_enter_cell(skgraph_cells *cells, const uint8 *sketch);

#endif
