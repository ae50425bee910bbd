/*
 * CREATE INDEX: sorts as many rows as maintenance_work_mem holds, spills each such batch to a
 * temporary file, and merges the batches into one run.
 */
#include "skregions/method.h"

#include "access/tableam.h"
#include "commands/progress.h"
#include "commands/tablespace.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "utils/logtape.h"
#include "utils/memutils.h"

#include "pg/regions/regionset.h"
#include "skregions/write/batch.h"
#include "skregions/write/merge.h"
#include "skregions/write/policy.h"

#define PHASE_SCAN (PROGRESS_CREATEIDX_SUBPHASE_INITIALIZE + 1)
#define PHASE_MERGE (PHASE_SCAN + 1)

#define PAGES_BETWEEN_REPORTS 256
/* A larger batch sorts more slowly, since it outgrows the processor's caches. */
#define MOST_BATCH_POSTINGS (1 << 22)
#define POSTINGS_PER_READ 200
#define TAPE_BUFFER_BYTES (4 * BLCKSZ)

/* On its tape: the TIDs, then the postings. */
typedef struct spilled_batch {
    skregions_source source;
    LogicalTape *tape;
    uint32 unread, rows;
    skregions_posting *postings;
} spilled_batch;

#define MERGE_BYTES_PER_BATCH (TAPE_BUFFER_BYTES + POSTINGS_PER_READ * sizeof(skregions_posting))

typedef struct build_state {
    skregions_index index;
    MemoryContext row_context, run_context;
    size_t memory;
    int64 rows;

    /* Of the run being gathered. */
    skregions_batch batch;
    LogicalTapeSet *tapes;
    List *spilled;
    uint32 postings;
} build_state;

char *skregions_build_phase_name(int64 phase) {
    switch (phase) {
    case PROGRESS_CREATEIDX_SUBPHASE_INITIALIZE:
        return "initializing";
    case PHASE_SCAN:
        return "scanning table";
    case PHASE_MERGE:
        return "writing postings";
    default:
        return NULL;
    }
}

void skregions_build_empty(Relation relation) {
    skregions_create(relation, INIT_FORKNUM);
}

static void read_tape(LogicalTape *tape, void *to, size_t bytes) {
    if (LogicalTapeRead(tape, to, bytes) != bytes)
        elog(ERROR, "unexpected end of tape");
}

static bool read_spilled(skregions_source *source) {
    spilled_batch *spilled = (spilled_batch *)source;
    uint32 count = Min(spilled->unread, POSTINGS_PER_READ);

    if (!spilled->postings)
        spilled->postings = palloc(POSTINGS_PER_READ * sizeof(skregions_posting));
    read_tape(spilled->tape, spilled->postings, count * sizeof(skregions_posting));
    spilled->unread -= count;
    source->next = spilled->postings;
    source->end = spilled->postings + count;
    return count > 0;
}

static void spill_batch(build_state *build) {
    skregions_batch *batch = &build->batch;
    spilled_batch *spilled = palloc(sizeof(spilled_batch));

    if (!build->tapes) {
        PrepareTempTablespaces();
        build->tapes = LogicalTapeSetCreate(false, NULL, -1);
    }
    *spilled = (spilled_batch){.source.refill = read_spilled,
                               .tape = LogicalTapeCreate(build->tapes),
                               .unread = batch->count,
                               .rows = batch->rows};
    skregions_sort_batch(batch);
    LogicalTapeWrite(spilled->tape, batch->tids, batch->rows * sizeof(ItemPointerData));
    LogicalTapeWrite(spilled->tape, batch->postings, batch->count * sizeof(skregions_posting));
    LogicalTapeRewindForRead(spilled->tape, TAPE_BUFFER_BYTES);
    build->spilled = lappend(build->spilled, spilled);
    batch->first_row += batch->rows;
    batch->rows = batch->count = 0;
}

static void merge_spilled(build_state *build, skregions_writer *writer, uint32 rows) {
    int count = list_length(build->spilled);
    skregions_source **sources = palloc(count * sizeof(skregions_source *));

    for (int i = 0; i < count; i++) {
        spilled_batch *spilled = list_nth(build->spilled, i);

        sources[i] = &spilled->source;
        for (uint32 row = 0; row < spilled->rows; row++) {
            ItemPointerData tid;

            read_tape(spilled->tape, &tid, sizeof tid);
            skregions_write_row(writer, &tid);
        }
    }
    while (!skregions_write_postings(writer, sources, count, PAGES_BETWEEN_REPORTS)) {
        uint64 unwritten = build->postings - skregions_written_postings(writer);

        CHECK_FOR_INTERRUPTS();
        pgstat_progress_update_param(PROGRESS_CREATEIDX_TUPLES_DONE,
                                     build->rows - (int64)(unwritten * rows / build->postings));
    }
    LogicalTapeSetClose(build->tapes);
}

static void write_run(build_state *build) {
    skregions_index *index = &build->index;
    Buffer meta = skregions_lock_meta(index, BUFFER_LOCK_EXCLUSIVE);
    skregions_run run = *skregions_add_run(index, SKREGIONS_PLANNED);
    skregions_writer *writer;

    skregions_save_meta(index, meta);
    pgstat_progress_update_param(PROGRESS_CREATEIDX_SUBPHASE, PHASE_MERGE);
    pgstat_progress_update_param(PROGRESS_CREATEIDX_TUPLES_TOTAL, build->rows);
    run.rows = build->batch.first_row + build->batch.rows;
    writer = skregions_begin_writer(index, &run);
    if (build->spilled == NIL) {
        skregions_write_batch(&build->batch, writer);
    } else {
        spill_batch(build);
        skregions_end_batch(&build->batch);
        merge_spilled(build, writer, run.rows);
    }
    run = skregions_end_writer(writer);
    meta = skregions_lock_meta(index, BUFFER_LOCK_EXCLUSIVE);
    *skregions_find_run(index, run.id) = run;
    skregions_save_meta(index, meta);
    pgstat_progress_update_param(PROGRESS_CREATEIDX_TUPLES_DONE, build->rows);

    MemoryContextReset(build->run_context);
    build->tapes = NULL;
    build->spilled = NIL;
    build->postings = 0;

    /* Little memory makes many runs. */
    skregions_lock_merging(index, true);
    while (skregions_merge_some(index))
        CHECK_FOR_INTERRUPTS();
    skregions_unlock_merging(index);
}

static void make_room(build_state *build, uint32 entries) {
    skregions_batch *batch = &build->batch;
    bool is_batch_full = batch->count + entries > batch->capacity;
    size_t merge_bytes = (list_length(build->spilled) + 2) * MERGE_BYTES_PER_BATCH;

    if (build->postings > 0 && (build->postings + entries > SKREGIONS_MAX_RUN_POSTINGS ||
                                batch->first_row + batch->rows == SKREGIONS_MAX_RUN_ROWS ||
                                (is_batch_full && merge_bytes > build->memory))) {
        write_run(build);
        pgstat_progress_update_param(PROGRESS_CREATEIDX_SUBPHASE, PHASE_SCAN);
    }
    if (build->postings == 0)
        *batch = skregions_begin_batch(
            Max(Min(build->memory / SKREGIONS_BATCH_BYTES, MOST_BATCH_POSTINGS),
                RBIR_MAX_REGION_ENTRIES));
    else if (is_batch_full)
        spill_batch(build);
}

static void take_row(Relation relation, ItemPointer tid, Datum *values, bool *is_null,
                     bool is_alive, void *state) {
    build_state *build = state;
    MemoryContext caller = MemoryContextSwitchTo(build->row_context);
    rbir_regionset set = is_null[0] ? (rbir_regionset){0} : rbir_regionset_of(values[0]);

    if (set.count > 0) {
        MemoryContextSwitchTo(build->run_context);
        make_room(build, set.count);
        skregions_add_to_batch(&build->batch, tid, &set);
        build->postings += set.count;
        build->rows++;
    }
    MemoryContextSwitchTo(caller);
    MemoryContextReset(build->row_context);
}

IndexBuildResult *skregions_build(Relation heap, Relation relation, struct IndexInfo *info) {
    IndexBuildResult *result = palloc(sizeof(IndexBuildResult));
    build_state build = {.memory = (size_t)maintenance_work_mem * 1024};

    build.row_context =
        AllocSetContextCreate(CurrentMemoryContext, "skregions build row", ALLOCSET_DEFAULT_SIZES);
    build.run_context =
        AllocSetContextCreate(CurrentMemoryContext, "skregions build run", ALLOCSET_DEFAULT_SIZES);
    skregions_create(relation, MAIN_FORKNUM);
    skregions_open(&build.index, relation, NULL);

    pgstat_progress_update_param(PROGRESS_CREATEIDX_SUBPHASE, PHASE_SCAN);
    result->heap_tuples =
        table_index_build_scan(heap, relation, info, true, true, take_row, &build, NULL);
    result->index_tuples = (double)build.rows;
    if (build.postings > 0) {
        MemoryContext caller = MemoryContextSwitchTo(build.run_context);

        write_run(&build);
        MemoryContextSwitchTo(caller);
    }
    MemoryContextDelete(build.run_context);
    MemoryContextDelete(build.row_context);
    return result;
}
