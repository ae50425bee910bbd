/*
 * A build by several processes. Each surveys a share of the table. From their common sample all
 * learn the same routers, and deal the rows out to shared files by them. Then each takes whole
 * parts to cluster, clusters to link and pages to log. A barrier ends every step.
 */
#include "skgraph/build/parallel.h"

#include "access/parallel.h"
#include "access/table.h"
#include "catalog/index.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "pgstat.h"
#include "storage/barrier.h"
#include "storage/sharedfileset.h"
#include "utils/guc.h"
#include "utils/snapmgr.h"

#include "skgraph/build/table.h"

enum { TEAM_KEY = 1, SURVEY_KEY, SCAN_KEY };

typedef struct team {
    Oid heap, index;
    bool is_concurrent;
    skgraph_progress progress;
    SharedFileSet files;
    Barrier barrier;
    pg_atomic_uint32 processes, has_broken_chain, next_part;
    pg_atomic_uint64 rows[SKGRAPH_SCHEMES], all_rows;
    pg_atomic_uint32 sampled;
    skgraph_sample samples[SKGRAPH_MOST_SAMPLES];
} team;

typedef struct process {
    team *team;
    uint32 number, count;
    skgraph_builder builder;

    /* While it deals rows out. */
    skgraph_router *routers[SKGRAPH_SCHEMES];
    BufFile *files[SKGRAPH_SCHEMES][SKGRAPH_MOST_PARTS];
} process;

static void wait_for_all(team *shared) {
    BarrierArriveAndWait(&shared->barrier, PG_WAIT_EXTENSION);
}

static void add_counts(team *shared, const skgraph_survey *survey) {
    for (int scheme = 0; scheme < SKGRAPH_SCHEMES; scheme++)
        pg_atomic_fetch_add_u64(&shared->rows[scheme], survey->rows[scheme]);
    pg_atomic_fetch_add_u64(&shared->all_rows, survey->all_rows);
}

/* In proportion to the rows that the process has seen. */
static void add_samples(team *shared, const skgraph_survey *survey) {
    int64 all = Max((int64)pg_atomic_read_u64(&shared->all_rows), survey->room);
    int count = (int)(survey->all_rows * survey->room / all);
    uint32 place = pg_atomic_fetch_add_u32(&shared->sampled, count);

    for (int i = 0; i < count; i++)
        shared->samples[place + i] = survey->samples[i * survey->count / count];
}

/* As many for each process. */
static int parts_of(const process *self, int scheme) {
    int64 rows = (int64)pg_atomic_read_u64(&self->team->rows[scheme]);
    int parts = skgraph_parts_for(skgraph_layout_of(&self->builder.index, scheme), rows,
                                  self->builder.kilobytes);

    if (rows < SKGRAPH_MOST_SAMPLES)
        return 1;
    return (int)Min((parts + self->count - 1) / self->count * self->count, SKGRAPH_MOST_PARTS);
}

static void name_file(char *name, int scheme, int part, uint32 writer) {
    snprintf(name, MAXPGPATH, "%d-%d-%u", scheme, part, writer);
}

static void deal_row(void *state, const skgraph_layout *layout, const skgraph_member *member) {
    process *self = state;
    int part = skgraph_route(self->routers[layout->number], member);
    BufFile **file = &self->files[layout->number][part];
    char name[MAXPGPATH];

    if (!*file) {
        name_file(name, layout->number, part, self->number);
        *file = BufFileCreateFileSet(&self->team->files.fs, name);
    }
    skgraph_write_record(*file, layout, member);
}

static void deal_out(process *self, skgraph_table *table, ParallelTableScanDesc scan) {
    const skgraph_index *index = &self->builder.index;

    for (int scheme = 0; scheme < SKGRAPH_SCHEMES; scheme++)
        self->routers[scheme] = skgraph_make_router(
            skgraph_layout_of(index, scheme), index->columns.discrete, self->team->samples,
            (int)pg_atomic_read_u32(&self->team->sampled), parts_of(self, scheme),
            (int64)pg_atomic_read_u64(&self->team->rows[scheme]));
    skgraph_read_table(table, scan, deal_row, self);
    pg_atomic_fetch_or_u32(&self->team->has_broken_chain, table->info->ii_BrokenHotChain);
    for (int scheme = 0; scheme < SKGRAPH_SCHEMES; scheme++) {
        for (int part = 0; part < SKGRAPH_MOST_PARTS; part++)
            if (self->files[scheme][part])
                BufFileClose(self->files[scheme][part]);
        skgraph_free_router(self->routers[scheme]);
    }
}

static void cluster_part(process *self, int scheme, int part) {
    const skgraph_index *index = &self->builder.index;
    skgraph_spool *spool =
        skgraph_begin_spool(skgraph_layout_of(index, scheme), index->columns.discrete);
    FileSet *files = &self->team->files.fs;
    char name[MAXPGPATH];

    for (uint32 writer = 0; writer < self->count; writer++) {
        BufFile *file;

        name_file(name, scheme, part, writer);
        file = BufFileOpenFileSet(files, name, O_RDONLY, true);
        if (file)
            skgraph_adopt_file(spool, file);
    }
    skgraph_cluster_spool(&self->builder, spool);
    for (uint32 writer = 0; writer < self->count; writer++) {
        name_file(name, scheme, part, writer);
        BufFileDeleteFileSet(files, name, true);
    }
}

static void cluster_parts(process *self) {
    uint32 turn = 0, ticket = pg_atomic_fetch_add_u32(&self->team->next_part, 1);

    for (int scheme = 0; scheme < SKGRAPH_SCHEMES; scheme++) {
        for (int part = 0; part < parts_of(self, scheme); part++) {
            if (turn++ == ticket) {
                cluster_part(self, scheme, part);
                ticket = pg_atomic_fetch_add_u32(&self->team->next_part, 1);
            }
        }
    }
}

/* The caller has attached to the barrier before the survey's end. */
static void take_part(team *shared, shm_toc *contents, Relation heap, Relation relation) {
    process self = {.team = shared, .number = pg_atomic_fetch_add_u32(&shared->processes, 1)};
    skgraph_table table = {
        .builder = &self.builder, .heap = heap, .info = BuildIndexInfo(relation)};
    skgraph_survey *survey;

    table.info->ii_Concurrent = shared->is_concurrent;
    skgraph_begin_builder(&self.builder, relation, &shared->progress);
    survey = skgraph_survey_table(&table, shm_toc_lookup(contents, SURVEY_KEY, false));
    add_counts(shared, survey);
    wait_for_all(shared);

    self.count = pg_atomic_read_u32(&shared->processes);
    self.builder.kilobytes = maintenance_work_mem / (int)self.count;
    add_samples(shared, survey);
    pfree(survey);
    wait_for_all(shared);
    deal_out(&self, &table, shm_toc_lookup(contents, SCAN_KEY, false));
    wait_for_all(shared);
    cluster_parts(&self);
    wait_for_all(shared);
    skgraph_link_clusters(&self.builder);
    wait_for_all(shared);
    skgraph_log_pages(&self.builder);
}

void skgraph_build_worker(dsm_segment *segment, shm_toc *contents) {
    team *shared = shm_toc_lookup(contents, TEAM_KEY, false);
    LOCKMODE heap_lock = shared->is_concurrent ? ShareUpdateExclusiveLock : ShareLock;
    LOCKMODE index_lock = shared->is_concurrent ? RowExclusiveLock : AccessExclusiveLock;
    Relation heap = table_open(shared->heap, heap_lock);
    Relation relation = index_open(shared->index, index_lock);

    SharedFileSetAttach(&shared->files, segment);
    if (BarrierAttach(&shared->barrier) == 0)
        take_part(shared, contents, heap, relation);
    BarrierDetach(&shared->barrier);
    index_close(relation, index_lock);
    table_close(heap, heap_lock);
}

/* The server goes by the table's size, but an expression may decode an image for each row. */
static int plan_workers(Relation heap, Relation relation, const IndexInfo *info) {
    int level = NewGUCNestLevel(), workers;

    if (info->ii_Expressions != NIL)
        set_config_option("min_parallel_table_scan_size", "8", PGC_USERSET, PGC_S_SESSION,
                          GUC_ACTION_SAVE, true, 0, false);
    workers = plan_create_index_workers(RelationGetRelid(heap), RelationGetRelid(relation));
    AtEOXact_GUC(false, level);
    return workers;
}

static team *begin_team(ParallelContext *context, Relation heap, Relation relation,
                        bool is_concurrent) {
    team *shared = shm_toc_allocate(context->toc, sizeof(team));

    shared->heap = RelationGetRelid(heap);
    shared->index = RelationGetRelid(relation);
    shared->is_concurrent = is_concurrent;
    skgraph_begin_progress(&shared->progress, relation);
    SharedFileSetInit(&shared->files, context->seg);
    BarrierInit(&shared->barrier, 0);
    BarrierAttach(&shared->barrier);
    pg_atomic_init_u32(&shared->processes, 0);
    pg_atomic_init_u32(&shared->has_broken_chain, 0);
    pg_atomic_init_u32(&shared->next_part, 0);
    pg_atomic_init_u32(&shared->sampled, 0);
    pg_atomic_init_u64(&shared->all_rows, 0);
    for (int scheme = 0; scheme < SKGRAPH_SCHEMES; scheme++)
        pg_atomic_init_u64(&shared->rows[scheme], 0);
    shm_toc_insert(context->toc, TEAM_KEY, shared);
    return shared;
}

static bool lead(ParallelContext *context, Snapshot snapshot, Relation heap, Relation relation,
                 IndexInfo *info, IndexBuildResult *result) {
    Size scan_bytes = table_parallelscan_estimate(heap, snapshot);
    team *shared;

    shm_toc_estimate_chunk(&context->estimator, sizeof(team));
    shm_toc_estimate_chunk(&context->estimator, scan_bytes);
    shm_toc_estimate_chunk(&context->estimator, scan_bytes);
    shm_toc_estimate_keys(&context->estimator, 3);
    InitializeParallelDSM(context);
    if (!context->seg)
        return false;
    shared = begin_team(context, heap, relation, info->ii_Concurrent);
    for (int key = SURVEY_KEY; key <= SCAN_KEY; key++) {
        ParallelTableScanDesc scan = shm_toc_allocate(context->toc, scan_bytes);

        table_parallelscan_initialize(heap, scan, snapshot);
        shm_toc_insert(context->toc, key, scan);
    }
    LaunchParallelWorkers(context);
    if (context->nworkers_launched == 0)
        return false;

    ereport(DEBUG1, errmsg_internal("building index \"%s\" with %d parallel workers",
                                    RelationGetRelationName(relation), context->nworkers_launched));
    take_part(shared, context->toc, heap, relation);
    BarrierDetach(&shared->barrier);
    WaitForParallelWorkersToFinish(context);
    info->ii_BrokenHotChain |= pg_atomic_read_u32(&shared->has_broken_chain) != 0;
    result->heap_tuples = (double)pg_atomic_read_u64(&shared->progress.table_rows);
    result->index_tuples = (double)pg_atomic_read_u64(&shared->progress.index_rows);
    return true;
}

bool skgraph_build_in_parallel(Relation heap, Relation relation, IndexInfo *info,
                               IndexBuildResult *result) {
    int workers = plan_workers(heap, relation, info);
    ParallelContext *context;
    Snapshot snapshot;
    bool is_built;

    if (workers == 0)
        return false;
    EnterParallelMode();
    context = CreateParallelContext("rbir", "skgraph_build_worker", workers);
    snapshot = info->ii_Concurrent ? RegisterSnapshot(GetTransactionSnapshot()) : SnapshotAny;
    is_built = lead(context, snapshot, heap, relation, info, result);
    if (info->ii_Concurrent)
        UnregisterSnapshot(snapshot);
    DestroyParallelContext(context);
    ExitParallelMode();
    return is_built;
}
