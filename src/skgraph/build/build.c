/* CREATE INDEX. */
#include "skgraph/build/build.h"

#include "access/xloginsert.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "skgraph/build/parallel.h"
#include "skgraph/build/table.h"
#include "skgraph/options.h"
#include "skgraph/write/insert.h"

char *skgraph_build_phase_name(int64 phase) {
    switch (phase) {
    case PROGRESS_CREATEIDX_SUBPHASE_INITIALIZE:
        return "initializing";
    case SKGRAPH_PHASE_SAMPLE:
        return "sampling table";
    case SKGRAPH_PHASE_SCAN:
        return "scanning table";
    case SKGRAPH_PHASE_CLUSTER:
        return "clustering rows";
    case SKGRAPH_PHASE_LINK:
        return "linking clusters";
    case SKGRAPH_PHASE_LOG:
        return "writing WAL";
    default:
        return NULL;
    }
}

static void write_meta_page(Relation relation, ForkNumber fork) {
    skgraph_options options = skgraph_options_of(relation);
    bool is_new = skgraph_may_use_new_format(relation);
    Buffer buffer = ReadBufferExtended(relation, fork, P_NEW, RBM_ZERO_AND_LOCK, NULL);
    skgraph_meta_page *meta = rbir_page(buffer);

    if (BufferGetBlockNumber(buffer) != SKGRAPH_META_BLOCK)
        elog(ERROR, "index \"%s\" already contains data", RelationGetRelationName(relation));
    START_CRIT_SECTION();
    skgraph_format_page(meta, SKGRAPH_META_PAGE, 0, offsetof(skgraph_meta_page, extents));
    meta->magic = SKGRAPH_MAGIC;
    meta->version = is_new ? SKGRAPH_VERSION : SKGRAPH_RELEASED_VERSION;
    meta->has_new_sketches = is_new;
    meta->clustering = options.clustering;
    meta->k = options.k;
    meta->theta = options.theta;
    for (int scheme = 0; scheme < SKGRAPH_SCHEME_ROOM; scheme++) {
        meta->first_cluster[scheme] = SKGRAPH_NO_CLUSTER;
        meta->free_slots[scheme] = InvalidBlockNumber;
        meta->last_open_group[scheme] = meta->last_used_group[scheme] = InvalidBlockNumber;
    }
    MarkBufferDirty(buffer);
    /* Generic WAL would skip an unlogged relation. */
    if (fork == INIT_FORKNUM)
        log_newpage_buffer(buffer, true);
    END_CRIT_SECTION();
    UnlockReleaseBuffer(buffer);
}

void skgraph_build_empty(Relation relation) {
    write_meta_page(relation, INIT_FORKNUM);
}

typedef struct inserter {
    skgraph_index *index;
    MemoryContext scratch;
} inserter;

static void insert_row(void *state, const skgraph_layout *layout, const skgraph_member *member) {
    const inserter *self = state;
    MemoryContext caller = MemoryContextSwitchTo(self->scratch);

    skgraph_insert_row(self->index, layout, member);
    MemoryContextSwitchTo(caller);
    MemoryContextReset(self->scratch);
}

static void insert_rows(skgraph_table *table) {
    inserter self = {
        &table->builder->index,
        AllocSetContextCreate(CurrentMemoryContext, "skgraph insert", ALLOCSET_DEFAULT_SIZES)};

    skgraph_read_table(table, NULL, insert_row, &self);
    MemoryContextDelete(self.scratch);
}

static void deal_row(void *dealers, const skgraph_layout *layout, const skgraph_member *member) {
    skgraph_deal_row(((skgraph_dealer **)dealers)[layout->number], layout, member);
}

static void cluster_rows(skgraph_table *table) {
    skgraph_builder *builder = table->builder;
    skgraph_survey *survey = skgraph_survey_table(table, NULL);
    skgraph_dealer *dealers[SKGRAPH_SCHEMES];

    for (int scheme = 0; scheme < SKGRAPH_SCHEMES; scheme++) {
        const skgraph_layout *layout = skgraph_layout_of(&builder->index, scheme);

        dealers[scheme] = skgraph_begin_dealer(
            layout, builder->index.columns.discrete, survey->samples, survey->count,
            skgraph_parts_for(layout, survey->rows[scheme], builder->kilobytes),
            survey->rows[scheme]);
    }
    pfree(survey);
    skgraph_read_table(table, NULL, deal_row, (void *)dealers);
    for (int scheme = 0; scheme < SKGRAPH_SCHEMES; scheme++) {
        for (int part = 0; part < dealers[scheme]->count; part++)
            skgraph_cluster_spool(builder, dealers[scheme]->parts[part]);
        skgraph_end_dealer(dealers[scheme]);
    }
    skgraph_link_clusters(builder);
}

static void build_alone(Relation heap, Relation relation, struct IndexInfo *info,
                        IndexBuildResult *result) {
    skgraph_progress progress;
    skgraph_builder builder;
    skgraph_table table = {.builder = &builder, .heap = heap, .info = info};

    skgraph_begin_progress(&progress, relation);
    skgraph_begin_builder(&builder, relation, &progress);
    if (builder.index.meta.clustering == SKGRAPH_BALANCED)
        cluster_rows(&table);
    else
        insert_rows(&table);
    skgraph_log_pages(&builder);
    result->heap_tuples = (double)pg_atomic_read_u64(&progress.table_rows);
    result->index_tuples = (double)pg_atomic_read_u64(&progress.index_rows);
}

IndexBuildResult *skgraph_build(Relation heap, Relation relation, struct IndexInfo *info) {
    IndexBuildResult *result = palloc(sizeof(IndexBuildResult));

    /* Refuses the wrong columns before any worker starts. */
    skgraph_columns_of(relation);
    write_meta_page(relation, MAIN_FORKNUM);
    if (skgraph_options_of(relation).clustering != SKGRAPH_BALANCED ||
        !skgraph_build_in_parallel(heap, relation, info, result))
        build_alone(heap, relation, info, result);
    return result;
}
