/* CREATE INDEX: packs like rows into page-sized clusters, links them, and logs the pages. */
#include "skgraph/build/build.h"

#include "access/tableam.h"
#include "access/xloginsert.h"
#include "commands/progress.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "port/pg_bitutils.h"
#include "utils/memutils.h"

#include "skgraph/storage/directory.h"
#include "skgraph/graph/edges.h"
#include "skgraph/write/insert.h"
#include "skgraph/build/partition.h"
#include "skgraph/storage/slots.h"
#include "skgraph/options.h"

typedef enum build_phase {
    SKGRAPH_PHASE_SCAN = PROGRESS_CREATEIDX_SUBPHASE_INITIALIZE + 1,
    SKGRAPH_PHASE_CLUSTER,
    SKGRAPH_PHASE_LINK,
    SKGRAPH_PHASE_LOG,
} build_phase;

typedef struct build_state {
    skgraph_index index;
    MemoryContext row_context;
    skgraph_spool *spools[SKGRAPH_SCHEMES];
    int64 rows, spooled, clustered;
} build_state;

char *skgraph_build_phase_name(int64 phase) {
    switch (phase) {
    case PROGRESS_CREATEIDX_SUBPHASE_INITIALIZE:
        return "initializing";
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
    Buffer buffer = ReadBufferExtended(relation, fork, P_NEW, RBM_ZERO_AND_LOCK, NULL);
    skgraph_meta_page *meta = rbir_page(buffer);

    if (BufferGetBlockNumber(buffer) != SKGRAPH_META_BLOCK)
        elog(ERROR, "index \"%s\" already contains data", RelationGetRelationName(relation));
    START_CRIT_SECTION();
    skgraph_format_page(meta, SKGRAPH_META_PAGE, 0, offsetof(skgraph_meta_page, extents));
    meta->magic = SKGRAPH_MAGIC;
    meta->version = SKGRAPH_VERSION;
    meta->clustering = options.clustering;
    meta->k = options.k;
    meta->theta = options.theta;
    for (int scheme = 0; scheme < SKGRAPH_SCHEME_ROOM; scheme++) {
        meta->first_cluster[scheme] = SKGRAPH_NO_CLUSTER;
        meta->free_slots[scheme] = InvalidBlockNumber;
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

static void take_row(Relation relation, ItemPointer tid, Datum *values, bool *is_null,
                     bool is_alive, void *state) {
    build_state *build = state;
    MemoryContext caller = MemoryContextSwitchTo(build->row_context);
    skgraph_new_row row;
    bool is_spooled;

    skgraph_prepare_row(&row, values[0], is_null[0], tid);
    is_spooled = row.layout->scheme && build->index.meta.clustering == SKGRAPH_BALANCED;
    if (!is_spooled)
        skgraph_insert_row(&build->index, row.layout, &row.member);
    MemoryContextSwitchTo(caller);

    if (is_spooled) {
        skgraph_spool **spool = &build->spools[row.layout->number];

        if (!*spool)
            *spool = skgraph_begin_spool(row.layout);
        skgraph_spool_row(*spool, &row.member);
        build->spooled++;
    }
    build->rows++;
    MemoryContextReset(build->row_context);
}

static void write_cluster(void *state, const skgraph_layout *layout, skgraph_member *members,
                          int count) {
    build_state *build = state;
    skgraph_index *index = &build->index;
    int on_first_page = Min(count, layout->capacity);
    skgraph_draft draft;
    uint32 cluster;

    for (int i = 0; i < on_first_page; i++) {
        rbir_change change = skgraph_begin_change(index);

        skgraph_store_signature(index, &change, layout, members[i].signature, &members[i].row);
        rbir_finish_change(&change);
    }
    skgraph_draft_cluster(index, layout, members, on_first_page, &draft);
    cluster = skgraph_add_cluster(index, layout, &draft, false);
    for (int i = on_first_page; i < count; i++) {
        CHECK_FOR_INTERRUPTS();
        skgraph_append_row(index, layout, cluster, &members[i]);
    }

    build->clustered += count;
    pgstat_progress_update_param(PROGRESS_CREATEIDX_TUPLES_DONE, build->clustered);
}

static void cluster_group(void *state, const skgraph_layout *layout, skgraph_member *members,
                          int count) {
    skgraph_partition(layout, members, count, write_cluster, state);
}

/* Coarse to fine, by halving the stride: the early edges are long and lead across the graph. */
static void link_clusters(skgraph_index *index) {
    uint32 count = skgraph_count_clusters(index);

    for (uint64 stride = pg_nextpower2_32(Max(count, 1)); stride > 0; stride /= 2) {
        for (uint64 cluster = stride - 1; cluster < count; cluster += 2 * stride) {
            Buffer buffer = skgraph_lock_entry(index, cluster, BUFFER_LOCK_SHARE);
            int scheme = (int)skgraph_entry_in(rbir_page(buffer), cluster)->scheme;

            UnlockReleaseBuffer(buffer);
            if (scheme != SKGRAPH_NULL_SCHEME)
                skgraph_link_cluster(index, skgraph_layout_of(scheme), cluster);
        }
    }
}

IndexBuildResult *skgraph_build(Relation heap, Relation relation, struct IndexInfo *info) {
    IndexBuildResult *result = palloc(sizeof(IndexBuildResult));
    build_state build = {.row_context = AllocSetContextCreate(
                             CurrentMemoryContext, "skgraph build row", ALLOCSET_DEFAULT_SIZES)};

    write_meta_page(relation, MAIN_FORKNUM);
    skgraph_open(&build.index, relation);
    build.index.is_building = true;

    /* Algorithm 1 depends on the order of rows, so the scan starts at the table's first. */
    pgstat_progress_update_param(PROGRESS_CREATEIDX_SUBPHASE, SKGRAPH_PHASE_SCAN);
    result->heap_tuples =
        table_index_build_scan(heap, relation, info, false, true, take_row, &build, NULL);
    result->index_tuples = (double)build.rows;
    MemoryContextDelete(build.row_context);

    if (build.spooled > 0) {
        pgstat_progress_update_param(PROGRESS_CREATEIDX_SUBPHASE, SKGRAPH_PHASE_CLUSTER);
        pgstat_progress_update_param(PROGRESS_CREATEIDX_TUPLES_TOTAL, build.spooled);
        for (int scheme = 0; scheme < SKGRAPH_SCHEMES; scheme++)
            if (build.spools[scheme])
                skgraph_drain_spool(build.spools[scheme], cluster_group, &build);
        pgstat_progress_update_param(PROGRESS_CREATEIDX_SUBPHASE, SKGRAPH_PHASE_LINK);
        link_clusters(&build.index);
    }

    pgstat_progress_update_param(PROGRESS_CREATEIDX_SUBPHASE, SKGRAPH_PHASE_LOG);
    if (RelationNeedsWAL(relation))
        log_newpage_range(relation, MAIN_FORKNUM, 0, RelationGetNumberOfBlocks(relation), true);
    return result;
}
