/*
 * Bitmap scans. They give every row whose pairs pass the first check of matching, which all rows
 * that share a part with the query do. The executor then runs && itself on those.
 */
#include "skregions/method.h"

#include "access/relscan.h"
#include "pgstat.h"
#include "utils/memutils.h"

#include "pg/regions/regionset.h"
#include "skregions/search/lookup.h"
#include "skregions/storage/reader.h"
#include "skregions/storage/walk.h"

IndexScanDesc skregions_begin_scan(Relation relation, int key_count, int order_count) {
    return RelationGetIndexScan(relation, key_count, order_count);
}

void skregions_rescan(IndexScanDesc scan, ScanKey keys, int key_count, ScanKey orders,
                      int order_count) {
    if (keys)
        memmove(scan->keyData, keys, scan->numberOfKeys * sizeof(ScanKeyData));
}

void skregions_end_scan(IndexScanDesc scan) {
}

/* Adds the run's candidates, and counts them. False if it was merged away meanwhile. */
static bool search_run(skregions_index *index, const skregions_run *run,
                       const skregions_query *query, TIDBitmap *bitmap, int64 *found) {
    ItemPointerData *tids =
        skregions_is_list(run) ? palloc(run->rows * sizeof(ItemPointerData)) : NULL;
    skregions_part *parts;
    int count = skregions_find_parts(index, run, &parts);
    skregions_row_reader rows;
    skregions_pairs pairs;

    if (count == 0)
        return false;
    skregions_begin_pairs(&pairs, query, run->rows);
    do {
        for (int i = 0; i < count; i++)
            if (!(tids ? skregions_look_up_list(index, run, &pairs, tids)
                       : skregions_look_up_part(index, &parts[i], &pairs)))
                return false;
    } while (!skregions_pick_candidates(&pairs));

    skregions_begin_rows(&rows, index, run);
    for (uint32 i = 0; i < pairs.candidate_count; i++) {
        uint32 row = pairs.candidates[i];
        ItemPointer tid = tids ? &tids[row] : skregions_read_row(&rows, row);

        if (!tid)
            return false;
        if (!skregions_is_dead(tid)) {
            tbm_add_tuples(bitmap, tid, 1, true);
            ++*found;
        }
    }
    return true;
}

static int64 search(Relation relation, const rbir_regionset *set, TIDBitmap *bitmap) {
    const skregions_query *query = skregions_prepare_query(set);
    MemoryContext context =
        AllocSetContextCreate(CurrentMemoryContext, "skregions run", ALLOCSET_DEFAULT_SIZES);
    skregions_index index;
    skregions_walk walk;
    skregions_run run;
    int64 found = 0;

    skregions_open(&index, relation, NULL);
    walk = skregions_begin_walk(&index);
    while (skregions_next_run(&walk, &run)) {
        MemoryContext caller = MemoryContextSwitchTo(context);
        bool is_done = search_run(&index, &run, query, bitmap, &found);

        MemoryContextSwitchTo(caller);
        MemoryContextReset(context);
        if (is_done)
            skregions_finish_visit(&walk, &run);
    }
    return found;
}

/* One condition leaves so few rows that further ones are left to the executor. */
int64 skregions_get_bitmap(IndexScanDesc scan, TIDBitmap *bitmap) {
    MemoryContext context, caller;
    rbir_regionset set;
    int64 found;

    pgstat_count_index_scan(scan->indexRelation);
    rbir_count_index_search(scan);
    if (scan->keyData[0].sk_flags & SK_ISNULL)
        return 0;
    context = AllocSetContextCreate(CurrentMemoryContext, "skregions scan", ALLOCSET_DEFAULT_SIZES);
    caller = MemoryContextSwitchTo(context);
    set = rbir_regionset_of(scan->keyData[0].sk_argument);
    found = search(scan->indexRelation, &set, bitmap);
    MemoryContextSwitchTo(caller);
    MemoryContextDelete(context);
    return found;
}
