/* A build's passes over the table's rows. */
#include "skgraph/build/table.h"

#include "access/parallel.h"
#include "nodes/execnodes.h"
#include "pgstat.h"
#include "utils/memutils.h"

#include "pg/signature.h"
#include "skgraph/write/insert.h"

typedef struct pass {
    skgraph_table *table;
    skgraph_survey *survey;    /* of the first pass */
    skgraph_row_callback take; /* if the pass counts for the index */
    void *state;

    MemoryContext row_context;
    int64 rows;
} pass;

static int scheme_of(const skgraph_index *index, const Datum *values, const bool *is_null) {
    int column = index->columns.signature;

    return is_null[column] ? SKGRAPH_NULL_SCHEME : rbir_value_of(values[column]).scheme->number;
}

static void visit_row(Relation relation, ItemPointer tid, Datum *values, bool *is_null,
                      bool is_alive, void *state) {
    pass *self = state;
    const skgraph_index *index = &self->table->builder->index;
    MemoryContext caller = MemoryContextSwitchTo(self->row_context);
    skgraph_sample *sample =
        self->survey ? skgraph_survey_row(self->survey, scheme_of(index, values, is_null)) : NULL;
    skgraph_new_row row;

    if (sample || self->take)
        skgraph_prepare_row(&row, index, values, is_null, tid);
    MemoryContextSwitchTo(caller);
    if (sample)
        skgraph_take_sample(sample, row.layout, &row.member);
    if (self->take)
        self->take(self->state, row.layout, &row.member);
    self->rows++;
    MemoryContextReset(self->row_context);
}

static void scan_table(pass *self, ParallelTableScanDesc shared) {
    const skgraph_table *table = self->table;
    skgraph_progress *progress = table->builder->progress;
    TableScanDesc scan = shared ? table_beginscan_parallel(table->heap, shared) : NULL;
    double rows;

    self->row_context =
        AllocSetContextCreate(CurrentMemoryContext, "skgraph build row", ALLOCSET_DEFAULT_SIZES);
    /* Algorithm 1 depends on the order of rows, so a lone scan starts at the table's first. */
    rows = table_index_build_scan(table->heap, table->builder->index.relation, table->info,
                                  scan != NULL, !IsParallelWorker(), visit_row, self, scan);
    MemoryContextDelete(self->row_context);
    if (self->take) {
        pg_atomic_fetch_add_u64(&progress->table_rows, (int64)rows);
        pg_atomic_fetch_add_u64(&progress->index_rows, self->rows);
    }
}

static void keep_row(void *state, const skgraph_layout *layout, const skgraph_member *member) {
    skgraph_table *table = state;
    skgraph_spool **spool = &table->spools[layout->number];

    if (!*spool)
        *spool = skgraph_begin_spool(layout, table->builder->index.columns.discrete);
    skgraph_spool_row(*spool, member);
}

skgraph_survey *skgraph_survey_table(skgraph_table *table, ParallelTableScanDesc scan) {
    pass first = {table, skgraph_begin_survey(table->builder->kilobytes), .state = table};

    table->is_spooled = table->info->ii_Expressions != NIL || table->info->ii_Predicate != NIL;
    first.take = table->is_spooled ? keep_row : NULL;
    pgstat_progress_update_param(PROGRESS_CREATEIDX_SUBPHASE,
                                 table->is_spooled ? SKGRAPH_PHASE_SCAN : SKGRAPH_PHASE_SAMPLE);
    scan_table(&first, scan);
    return first.survey;
}

void skgraph_read_table(skgraph_table *table, ParallelTableScanDesc scan, skgraph_row_callback take,
                        void *state) {
    pgstat_progress_update_param(PROGRESS_CREATEIDX_SUBPHASE, SKGRAPH_PHASE_SCAN);
    if (!table->is_spooled)
        scan_table(&(pass){table, .take = take, .state = state}, scan);
    for (int scheme = 0; scheme < SKGRAPH_SCHEMES; scheme++)
        if (table->spools[scheme])
            skgraph_empty_spool(table->spools[scheme], take, state);
}
