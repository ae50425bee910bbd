/*
 * A build goes over the table's rows twice: to survey them, and to deal them out. It scans the
 * table both times, unless the index has an expression or a predicate. Those may decode an image
 * for each row, so the first pass then keeps the rows in spools.
 */
#ifndef RBIR_SKGRAPH_BUILD_TABLE_H
#define RBIR_SKGRAPH_BUILD_TABLE_H

#include "skgraph/build/builder.h"
#include "skgraph/build/survey.h"

#include "access/tableam.h"

typedef struct skgraph_table {
    skgraph_builder *builder;
    Relation heap;
    struct IndexInfo *info;
    bool is_spooled;
    skgraph_spool *spools[SKGRAPH_SCHEMES];
} skgraph_table;

/* Both take this process's share of a parallel scan, or with NULL all of the table. */
skgraph_survey *skgraph_survey_table(skgraph_table *table, ParallelTableScanDesc scan);

/* Only this pass counts for the index: it may meet rows that the survey did not. */
void skgraph_read_table(skgraph_table *table, ParallelTableScanDesc scan, skgraph_row_callback take,
                        void *state);

#endif
