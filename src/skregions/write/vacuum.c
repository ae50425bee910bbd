/*
 * VACUUM. It marks dead rows in the row pages alone, which hold a thousandth of the index. Their
 * postings go with the run's next merge.
 */
#include "skregions/method.h"

#include "commands/vacuum.h"
#include "miscadmin.h"

#include "skregions/storage/reader.h"
#include "skregions/storage/walk.h"
#include "skregions/write/merge.h"
#include "skregions/write/policy.h"

/* The marks and their count reach the disk as one. Returns how many there are. */
static uint32 mark_page(skregions_index *index, const skregions_run *run, uint32 position,
                        IndexBulkDeleteCallback is_dead, void *state) {
    PGAlignedBlock copy;
    skregions_row_page *page = (skregions_row_page *)copy.data;
    GenericXLogState *change;
    skregions_place place;
    Buffer meta, buffer;
    uint32 marked = 0;

    CHECK_FOR_INTERRUPTS();
    skregions_locate(index, run, position, &place);
    skregions_copy_page(index, place, page);
    for (ItemPointer tid = page->tids; tid < page->tids + page->header.count; tid++) {
        if (!skregions_is_dead(tid) && is_dead(tid, state)) {
            ItemPointerSetInvalid(tid);
            marked++;
        }
    }
    if (marked == 0)
        return 0;

    meta = skregions_lock_meta(index, BUFFER_LOCK_EXCLUSIVE);
    buffer = skregions_lock_held(index, place, BUFFER_LOCK_EXCLUSIVE);
    skregions_find_run(index, run->id)->dead_rows += marked;
    change = GenericXLogStart(index->relation);
    skregions_log_meta(index, meta, change);
    memcpy(((skregions_row_page *)GenericXLogRegisterBuffer(change, buffer, 0))->tids, page->tids,
           page->header.count * sizeof(ItemPointerData));
    GenericXLogFinish(change);
    UnlockReleaseBuffer(buffer);
    UnlockReleaseBuffer(meta);
    return marked;
}

/* Hands the rows of a list, or of a planned merge's input, to a run in which they can be marked. */
static void hand_over(skregions_index *index, const skregions_run *run) {
    uint32 output =
        run->target != SKREGIONS_NO_RUN ? run->target : skregions_begin_merge(index, &run->id, 1);

    skregions_continue_merge(index, output, 1);
}

static void count_index(skregions_index *index, IndexBulkDeleteResult *stats) {
    stats->num_pages = RelationGetNumberOfBlocks(index->relation);
    stats->num_index_tuples = 0;
    SKREGIONS_EACH_RUN (run, &index->meta)
        if (skregions_has_own_rows(index, run))
            stats->num_index_tuples += run->rows - run->dead_rows;
}

IndexBulkDeleteResult *skregions_bulk_delete(IndexVacuumInfo *info, IndexBulkDeleteResult *stats,
                                             IndexBulkDeleteCallback is_dead, void *state) {
    skregions_index index;
    skregions_walk walk;
    skregions_run run;
    bool has_run = true;

    if (!stats)
        stats = palloc0(sizeof(IndexBulkDeleteResult));
    skregions_open(&index, info->index, info->strategy);
    walk = skregions_begin_walk(&index);
    while (has_run) {
        rbir_vacuum_delay_point();
        skregions_lock_merging(&index, true);
        has_run = skregions_next_run(&walk, &run);
        if (has_run && (skregions_is_list(&run) || run.target != SKREGIONS_NO_RUN)) {
            hand_over(&index, &run);
        } else if (has_run) {
            for (uint32 page = 0; page < skregions_row_pages(&run); page++)
                stats->tuples_removed += mark_page(&index, &run, page, is_dead, state);
            skregions_finish_visit(&walk, &run);
        }
        skregions_unlock_merging(&index);
    }
    count_index(&index, stats);
    return stats;
}

/* It never sleeps with the merge lock, for which inserts may be waiting. */
IndexBulkDeleteResult *skregions_vacuum_cleanup(IndexVacuumInfo *info,
                                                IndexBulkDeleteResult *stats) {
    skregions_index index;
    bool has_work = true, may_gather = true;

    if (info->analyze_only)
        return stats;
    if (!stats)
        stats = palloc0(sizeof(IndexBulkDeleteResult));
    skregions_open(&index, info->index, info->strategy);
    while (has_work) {
        rbir_vacuum_delay_point();
        skregions_lock_merging(&index, true);
        if (!skregions_merge_some(&index)) {
            has_work = skregions_begin_cleanup(&index, may_gather);
            /* Once only, since a stream of inserts brings new small runs without end. */
            may_gather = false;
        }
        skregions_unlock_merging(&index);
    }
    count_index(&index, stats);
    return stats;
}
