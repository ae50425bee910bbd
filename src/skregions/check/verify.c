/*
 * skregions_verify. It blocks no writer and runs on a standby.
 *
 * It sums a hash over each row's postings, and compares that with the sum over the row's regionset
 * for every row that the snapshot, taken first, sees.
 */
#include "skregions/method.h"

#include "common/hashfn.h"
#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "index/inspect.h"
#include "index/sorter.h"
#include "pg/regions/regionset.h"
#include "skregions/storage/list.h"
#include "skregions/storage/parts.h"
#include "skregions/storage/posting.h"
#include "skregions/storage/reader.h"
#include "skregions/storage/space.h"
#include "skregions/storage/walk.h"

/*
 * A note's key is a TID and the number of visits that failed so far. Only after such a one may the
 * walk meet a row again. The table's note sorts last.
 */
#define LOSS_BITS 15
#define IN_TABLE ((1 << LOSS_BITS) - 1)

typedef struct run_check {
    skregions_index *index;
    const skregions_part *part; /* the one being read */
    uint64 *sums;               /* by row */
    ItemPointerData *tids;
    skregions_posting last;
} run_check;

static uint64 hash_posting(skregions_posting posting) {
    posting.row = 0;
    return hash_bytes_extended((const unsigned char *)&posting, sizeof posting, 0);
}

static uint64 hash_entries(const rbir_regionset *entries) {
    uint64 sum = 0;

    for (int i = 0; i < entries->count; i++)
        sum += hash_posting(skregions_posting_of(rbir_regionset_entry(entries, i), 0));
    return sum;
}

static void sum_fragment(void *state, const skregions_fragment *fragment,
                         const rbir_regionset *entries) {
    run_check *check = state;

    check->tids[fragment->row] = fragment->tid;
    check->sums[fragment->row] += hash_entries(entries);
}

static void sum_postings(run_check *check, const skregions_posting_page *page, BlockNumber block) {
    for (uint32 at = 0; at < page->header.count; at++) {
        skregions_posting posting = skregions_posting_at(page, (int)at);
        uint32 row = skregions_renumber(check->index, check->part, posting.row);

        if (posting.word < page->first_word)
            rbir_report_damage(check->index->relation, block, "a key is out of range");
        if (posting.word < check->last.word ||
            (posting.word == check->last.word && posting.row < check->last.row))
            rbir_report_damage(check->index->relation, block, "the postings are out of order");
        if (at % SKREGIONS_FENCE_STRIDE == 0 &&
            page->fences[at / SKREGIONS_FENCE_STRIDE] != page->postings[at].key)
            rbir_report_damage(check->index->relation, block, "a fence differs from its key");
        if (at >= skregions_first_posting(&check->part->run, page) && row != SKREGIONS_DROPPED)
            check->sums[row] += hash_posting(posting);
        check->last = posting;
    }
}

/* Else the page could be handed to another run. */
static bool check_owner(const run_check *check, skregions_place place) {
    if (skregions_owner_of(check->index, place.block) == place.run)
        return true;
    if (!skregions_is_merged_away(check->index, place))
        rbir_report_damage(check->index->relation, place.block,
                           "the map gives the page to another run");
    return false;
}

/* Checks a page and the postings below it. False if one is merged away. */
static bool check_page(run_check *check, skregions_place place) {
    const skregions_run *run = &check->part->run;
    PGAlignedBlock copy;
    const skregions_directory_page *page = (const skregions_directory_page *)copy.data;
    skregions_slots slots;

    CHECK_FOR_INTERRUPTS();
    if (!skregions_copy_page(check->index, place, copy.data) || !check_owner(check, place))
        return false;
    if (place.kind == SKREGIONS_POSTING_PAGE) {
        sum_postings(check, (const skregions_posting_page *)copy.data, place.block);
        return true;
    }
    slots = skregions_posting_slots(check->index, run, page);
    for (uint32 slot = slots.first; slot < slots.end; slot++) {
        /* The last directory page of a merge's output may have grown since it was described. */
        bool may_lead = run->state == SKREGIONS_MERGING && place.kind == SKREGIONS_ROOT_PAGE &&
                        slot == slots.end - 1;
        uint32 last_word = page->links[slot].last_word;

        if (!check_page(check, skregions_follow_link(check->index, run, page, slot)))
            return false;
        if (may_lead ? last_word < check->last.word : last_word != check->last.word)
            rbir_report_damage(check->index->relation, place.block, "a link names a wrong word");
    }
    return true;
}

static bool sum_sorted_run(run_check *check, const skregions_run *run) {
    skregions_part *parts;
    int count = skregions_find_parts(check->index, run, &parts);
    skregions_row_reader rows;

    for (check->part = parts; check->part < parts + count; check->part++) {
        check->last = (skregions_posting){0};
        if (!check_page(check, skregions_root_place(&check->part->run)))
            return false;
    }
    skregions_begin_rows(&rows, check->index, run);
    for (uint32 row = 0; row < run->rows; row++) {
        ItemPointer tid = skregions_read_row(&rows, row);

        if (!tid)
            return false;
        check->tids[row] = *tid;
    }
    return count > 0;
}

static void note(rbir_sorter *notes, const ItemPointerData *tid, int losses, uint64 sum) {
    rbir_sort_pair(notes, rbir_tid_key(tid) << LOSS_BITS | losses, (int64)sum);
}

/* False if the run was merged away meanwhile. */
static bool note_run(skregions_index *index, const skregions_run *run, rbir_sorter *notes,
                     int losses) {
    run_check check = {.index = index,
                       .sums = palloc0(run->rows * sizeof(uint64)),
                       .tids = palloc(run->rows * sizeof(ItemPointerData))};

    if (!(skregions_is_list(run) ? skregions_read_list(index, run, sum_fragment, &check)
                                 : sum_sorted_run(&check, run)))
        return false;
    for (uint32 row = 0; row < run->rows; row++)
        if (!skregions_is_dead(&check.tids[row]))
            note(notes, &check.tids[row], losses, check.sums[row]);
    return true;
}

static void note_index(Relation relation, rbir_sorter *notes) {
    MemoryContext context =
        AllocSetContextCreate(CurrentMemoryContext, "skregions verify", ALLOCSET_DEFAULT_SIZES);
    skregions_index index;
    skregions_walk walk;
    skregions_run run;
    int losses = 0;

    skregions_open(&index, relation, GetAccessStrategy(BAS_BULKREAD));
    walk = skregions_begin_walk(&index);
    while (skregions_next_run(&walk, &run)) {
        MemoryContext caller = MemoryContextSwitchTo(context);
        bool is_done = note_run(&index, &run, notes, losses);

        MemoryContextSwitchTo(caller);
        MemoryContextReset(context);
        if (is_done)
            skregions_finish_visit(&walk, &run);
        else
            losses = Min(losses + 1, IN_TABLE - 1);
    }
    FreeAccessStrategy(index.strategy);
    MemoryContextDelete(context);
}

static void note_table_row(Relation relation, ItemPointer tid, Datum *values, bool *is_null,
                           bool is_alive, void *notes) {
    struct varlena *stored;
    rbir_regionset set;

    if (is_null[0])
        return;
    stored = PG_DETOAST_DATUM_PACKED(values[0]);
    set = rbir_regionset_of(PointerGetDatum(stored));
    if (set.count > 0)
        note(notes, tid, IN_TABLE, hash_entries(&set));
    if (PointerGetDatum(stored) != values[0])
        pfree(stored);
}

static void compare_notes(Relation relation, rbir_sorter *notes) {
    int64 key, sum, last_key = -1, last_sum = 0;
    const char *fault = NULL;

    for (; rbir_next_pair(notes, &key, &sum); last_key = key, last_sum = sum) {
        bool is_in_table = (key & IN_TABLE) == IN_TABLE;

        CHECK_FOR_INTERRUPTS();
        if (key >> LOSS_BITS != last_key >> LOSS_BITS)
            fault = is_in_table ? "is missing from the index" : NULL;
        else if (key == last_key)
            fault = "is in the index more than once";
        else if (sum != last_sum && !fault)
            fault = "has other regions in the index";
        if (is_in_table && fault)
            rbir_report_row(relation, rbir_tid_of_key(key >> LOSS_BITS), fault);
    }
}

PG_FUNCTION_INFO_V1(skregions_verify);
Datum skregions_verify(PG_FUNCTION_ARGS) {
    rbir_inspection inspection =
        rbir_begin_inspection(PG_GETARG_OID(0), skregions_build, "skregions");
    /* The index may be newer than the transaction's snapshot, and lack rows that only it sees. */
    Snapshot snapshot = RegisterSnapshot(GetLatestSnapshot());
    rbir_sorter *notes = rbir_begin_sorter(maintenance_work_mem);

    note_index(inspection.index, notes);
    rbir_scan_table_as_owner(&inspection, snapshot, note_table_row, notes);
    compare_notes(inspection.index, notes);

    rbir_end_sorter(notes);
    UnregisterSnapshot(snapshot);
    rbir_end_inspection(&inspection);
    PG_RETURN_BOOL(true);
}
