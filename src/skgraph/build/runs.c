/* The runs of pages that the processes of a build fill, and the logging of all pages. */
#include "skgraph/build/runs.h"

#include "access/xloginsert.h"
#include "miscadmin.h"
#include "storage/smgr.h"

void skgraph_begin_runs(skgraph_runs *runs, Relation relation) {
    runs->is_logged = RelationNeedsWAL(relation);
    runs->count = 0;
    pg_atomic_init_u32(&runs->next_gap, 0);
}

skgraph_run skgraph_reserve_run(skgraph_runs *runs, skgraph_index *index,
                                const skgraph_layout *layout, int rows) {
    int pages = rows / layout->capacity + (layout->scheme ? rows / layout->built_slots : 0);
    BlockNumber first = skgraph_begin_extent(index);
    skgraph_run run = {first, first + pages, pages > 0 && runs->count < SKGRAPH_MOST_RUNS};

    if (pages > 0)
        rbir_extend_by_zeros(RelationGetSmgr(index->relation), first, pages);
    if (run.is_listed)
        runs->list[runs->count++] = run;
    skgraph_finish_extent(index);
    index->own_slots = InvalidBlockNumber;
    index->next_reserved = run.first;
    index->blocks = index->end_of_reserved = run.end;
    return run;
}

static void flush(Relation relation, skgraph_run run) {
    for (BlockNumber block = run.first; block < run.end; block++) {
        Buffer buffer = ReadBuffer(relation, block);

        LockBuffer(buffer, BUFFER_LOCK_SHARE);
        FlushOneBuffer(buffer);
        UnlockReleaseBuffer(buffer);
        CHECK_FOR_INTERRUPTS();
    }
}

void skgraph_finish_run(const skgraph_runs *runs, skgraph_index *index, skgraph_run run) {
    if (index->next_reserved != run.end)
        elog(ERROR, "the build has reserved too many pages");
    if (runs->is_logged && run.is_listed)
        log_newpage_range(index->relation, MAIN_FORKNUM, run.first, run.end, true);
    /* Under wal_level = minimal the commit would write them, in one process. */
    else if (!runs->is_logged && RelationIsPermanent(index->relation))
        flush(index->relation, run);
}

void skgraph_log_gaps(skgraph_runs *runs, Relation relation) {
    uint32 gap;

    while (runs->is_logged && (gap = pg_atomic_fetch_add_u32(&runs->next_gap, 1)) <= runs->count)
        log_newpage_range(
            relation, MAIN_FORKNUM, gap > 0 ? runs->list[gap - 1].end : 0,
            gap < runs->count ? runs->list[gap].first : RelationGetNumberOfBlocks(relation), true);
}
