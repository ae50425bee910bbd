/*
 * skgraph_verify. It blocks no writer and runs on a standby.
 *
 * Beside VACUUM and inserts, a dead row's slot may hold anything by the time it is read. So what
 * is wrong with a row is only noted, and counts if the snapshot, taken first, sees that row. If
 * VACUUM moves rows meanwhile, it is enough to meet each of them sound at least once.
 */
#include "postgres.h"

#include <math.h>

#include "common/hashfn.h"
#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "index/inspect.h"
#include "skgraph/write/insert.h"
#include "skgraph/storage/cluster.h"
#include "skgraph/storage/directory.h"
#include "skgraph/storage/epoch.h"
#include "skgraph/build/build.h"
#include "skgraph/storage/slice_groups.h"
#include "skgraph/storage/slots.h"
#include "index/sorter.h"
#include "skgraph/graph/walk.h"

/* In the order in which they sort for one TID. */
typedef enum finding {
    SOUND,
    LOST_SIGNATURE,
    WRONG_SKETCH,
    OUTSIDE_RADIUS,
    OUTSIDE_BOUNDS,
    OUTSIDE_RANGES,
    IN_SLICES,
    IN_TABLE,
    IN_TABLE_AND_SLICED,
} finding;
#define FINDING_BITS 4

static const char *const faults[] = {
    [LOST_SIGNATURE] = "has lost its signature",
    [WRONG_SKETCH] = "has a sketch that does not match its signature",
    [OUTSIDE_RADIUS] = "lies outside its cluster's radius",
    [OUTSIDE_BOUNDS] = "lies outside its cluster's bounds",
    [OUTSIDE_RANGES] = "lies outside its cluster's ranges",
};

/* Both halves tell what differs: the upper is of the signature, the lower of the codes. */
static uint64 hash_row(const skgraph_layout *layout, const uint8 *signature, const uint64 *codes) {
    uint64 hash = hash_bytes_extended(signature, layout->signature_bytes, layout->number) << 32;

    return hash | hash_bytes((const uint8 *)codes, layout->filters * (int)sizeof(uint64));
}

static void note(rbir_sorter *notes, const ItemPointerData *tid, finding found, uint64 hash) {
    rbir_sort_pair(notes, rbir_tid_key(tid) << FINDING_BITS | found, (int64)hash);
}

static bool are_in_ranges(const skgraph_layout *layout, const uint64 *codes,
                          const skgraph_range *ranges) {
    for (int column = 0; column < layout->filters; column++)
        if (codes[column] < ranges[column].low || codes[column] > ranges[column].high)
            return false;
    return true;
}

static finding check_row(const skgraph_walk *walk, const skgraph_entry *entry,
                         const skgraph_ball *ball, void *page, int row, uint8 *signature) {
    const skgraph_layout *layout = walk->layout;
    uint8 stored[RBIR_MAX_SKETCH_BYTES], computed[RBIR_MAX_SKETCH_BYTES];
    skgraph_row place = skgraph_get_row(page, layout, row);
    skgraph_entry widened = *entry;

    if (!layout->scheme)
        return SOUND;
    if (!skgraph_read_signature(walk->index, layout, &place, signature))
        return LOST_SIGNATURE;
    skgraph_get_sketch(page, layout, row, stored);
    layout->sketcher->sketch(signature, computed);
    if (memcmp(stored, computed, layout->sketch_bytes) != 0)
        return WRONG_SKETCH;
    if (skgraph_keeps_radii(walk->index) && !(layout->scheme->distance(signature, ball->center) <=
                                              ball->multiple * skgraph_theta(walk->index, layout)))
        return OUTSIDE_RADIUS;
    return skgraph_widen_bounds(&widened, layout, stored) ? OUTSIDE_BOUNDS : SOUND;
}

/* Every link must lead to a cluster of the same scheme, which reading its entry checks. */
static void check_links(const skgraph_walk *walk, const skgraph_entry *entry,
                        const skgraph_sketch_page *page) {
    skgraph_entry other;

    /* Scans take a scheme without a first cluster to have no rows. */
    skgraph_read_meta(walk->index);
    if (walk->index->meta.first_cluster[walk->layout->number] > walk->cluster)
        skgraph_report_damage(walk->index, SKGRAPH_META_BLOCK, "a scheme's first cluster is lost");
    if (page->right != entry->right || page->right == walk->cluster)
        skgraph_report_damage(walk->index, walk->block, "the page and its entry disagree");
    if (page->right != SKGRAPH_NO_CLUSTER)
        skgraph_read_entry(walk->index, walk->layout, page->right, &other);
    for (int i = 0; i < SKGRAPH_EDGES; i++)
        if (entry->edges[i] != SKGRAPH_NO_CLUSTER)
            skgraph_read_entry(walk->index, walk->layout, entry->edges[i], &other);
}

static void check_clusters(skgraph_index *index, rbir_sorter *notes) {
    skgraph_walk walk;
    skgraph_entry entry = {0};
    skgraph_ball ball = {0};
    skgraph_range ranges[SKGRAPH_MAX_FILTERS] = {0};
    PGAlignedBlock copy;

    skgraph_begin_walk(&walk, index, SKGRAPH_ALL_SCHEMES);
    while (skgraph_step(&walk, INFINITY)) {
        Buffer buffer = skgraph_lock_step(&walk, BUFFER_LOCK_SHARE);
        skgraph_sketch_page *page = memcpy(copy.data, rbir_page(buffer), BLCKSZ);
        bool is_first = walk.block == walk.first_block;

        /* Under the page's lock the two agree. Later rows on overflow pages are not visible. */
        if (is_first) {
            skgraph_get_ball(index, walk.layout, buffer, &ball);
            skgraph_read_entry(index, walk.layout, walk.cluster, &entry);
            skgraph_read_ranges(index, walk.cluster, ranges);
            if (page->filling != InvalidBlockNumber && page->filling != walk.block)
                UnlockReleaseBuffer(skgraph_lock_sketches(index, walk.layout, walk.cluster,
                                                          page->filling, BUFFER_LOCK_SHARE));
        }
        UnlockReleaseBuffer(buffer);
        if (is_first)
            check_links(&walk, &entry, page);

        for (int row = 0; row < (int)page->header.count; row++) {
            uint8 signature[RBIR_MAX_SIGNATURE_BYTES] = {0};
            finding found = check_row(&walk, &entry, &ball, page, row, signature);
            ItemPointerData tid = skgraph_get_row(page, walk.layout, row).tid;
            uint64 codes[SKGRAPH_MAX_FILTERS];

            skgraph_get_codes(page, walk.layout, row, codes);
            if (found == SOUND && !are_in_ranges(walk.layout, codes, ranges))
                found = OUTSIDE_RANGES;
            note(notes, &tid, found, hash_row(walk.layout, signature, codes));
        }
    }
    skgraph_end_walk(&walk);
}

/* Notes the slots that a group mirrors rightly. A visible row's slices predate the copies. */
static void check_slice_group(skgraph_index *index, const skgraph_layout *layout,
                              const skgraph_slice_page *pages, rbir_sorter *notes) {
    for (int place = 0; place < (int)pages->start.header.count; place++) {
        Buffer buffer = skgraph_lock_mirrored(index, layout, &pages->start, place);
        PGAlignedBlock copy;

        memcpy(copy.data, rbir_page(buffer), BLCKSZ);
        UnlockReleaseBuffer(buffer);
        for (int slot = 0; slot < layout->slots; slot++) {
            const skgraph_slot *used = skgraph_used_slot(copy.data, layout, slot);
            bool is_mirrored = used != NULL;

            for (int number = 0; number < layout->slice_pages && is_mirrored; number++)
                is_mirrored = rbir_slices_hold(&pages[number].slices, number,
                                               place * layout->slots + slot, used->signature);
            if (is_mirrored)
                note(notes, &used->tid, IN_SLICES, 0);
        }
    }
}

static void check_slice_groups(skgraph_index *index, const skgraph_layout *layout,
                               rbir_sorter *notes) {
    skgraph_slice_page *pages = palloc(RBIR_SLICE_PAGES * sizeof(skgraph_slice_page));

    skgraph_read_meta(index);
    for (BlockNumber group = skgraph_first_scanned_group(index, layout);
         group != SKGRAPH_NO_SLICE_GROUP; group = pages->start.previous) {
        CHECK_FOR_INTERRUPTS();
        for (int number = 0; number < layout->slice_pages; number++) {
            Buffer buffer =
                skgraph_lock_slice_page(index, layout, group, number, BUFFER_LOCK_SHARE);

            pages[number] = *(const skgraph_slice_page *)rbir_page(buffer);
            UnlockReleaseBuffer(buffer);
        }
        check_slice_group(index, layout, pages, notes);
    }
    pfree(pages);
}

/* What inserts start from. The copy of the meta page is older than the pages read after it. */
static void check_entrances(skgraph_index *index) {
    for (int scheme = 0; scheme < SKGRAPH_SCHEMES; scheme++) {
        uint32 first = index->meta.first_cluster[scheme];
        BlockNumber free_slots = index->meta.free_slots[scheme];
        skgraph_entry entry;

        if (first != SKGRAPH_NO_CLUSTER)
            skgraph_read_entry(index, skgraph_layout_of(index, scheme), first, &entry);
        if (free_slots != InvalidBlockNumber)
            UnlockReleaseBuffer(
                skgraph_lock(index, free_slots, BUFFER_LOCK_SHARE, SKGRAPH_SIGNATURE_PAGE, scheme));
    }
}

typedef struct table_check {
    const skgraph_index *index;
    rbir_sorter *notes;
    MemoryContext row_context;
} table_check;

static void note_table_row(Relation relation, ItemPointer tid, Datum *values, bool *is_null,
                           bool is_alive, void *state) {
    const table_check *check = state;
    MemoryContext caller = MemoryContextSwitchTo(check->row_context);
    skgraph_new_row row;
    uint64 hash;

    skgraph_prepare_row(&row, check->index, values, is_null, tid);
    hash = hash_row(row.layout, row.member.signature, row.codes);
    MemoryContextSwitchTo(caller);
    MemoryContextReset(check->row_context);
    note(check->notes, tid, row.layout->is_sliced ? IN_TABLE_AND_SLICED : IN_TABLE, hash);
}

static void report_row(const skgraph_index *index, int64 tid_key, const char *fault) {
    rbir_report_row(index->relation, rbir_tid_of_key(tid_key), fault);
}

static void compare_notes(const skgraph_index *index, rbir_sorter *notes, bool have_rows_moved) {
    int64 key, hash, indexed_tid = -1, indexed_hash = 0, copies = 0;
    int64 sliced_tid = -1, sliced_copies = 0;
    finding worst = SOUND;

    while (rbir_next_pair(notes, &key, &hash)) {
        int64 tid = key >> FINDING_BITS;
        finding found = key & ((1 << FINDING_BITS) - 1);

        CHECK_FOR_INTERRUPTS();
        if (found == LOST_SIGNATURE && have_rows_moved)
            continue;
        if (found == IN_SLICES) {
            sliced_copies = tid == sliced_tid && !have_rows_moved ? sliced_copies + 1 : 1;
            sliced_tid = tid;
        } else if (found < IN_TABLE) {
            copies = tid == indexed_tid && !have_rows_moved ? copies + 1 : 1;
            indexed_tid = tid;
            indexed_hash = hash;
            worst = found;
        } else if (tid != indexed_tid) {
            report_row(index, tid, "is missing from the index");
        } else if (copies > 1) {
            report_row(index, tid, "is in the index more than once");
        } else if (worst != SOUND) {
            report_row(index, tid, faults[worst]);
        } else if (hash != indexed_hash) {
            report_row(index, tid,
                       (uint64)(hash ^ indexed_hash) >> 32
                           ? "has another signature in the index"
                           : "has other filter values in the index");
        } else if ((tid == sliced_tid ? sliced_copies : 0) != (found == IN_TABLE_AND_SLICED)) {
            report_row(index, tid, "is not in the bit slices exactly once");
        }
    }
}

PG_FUNCTION_INFO_V1(skgraph_verify);
Datum skgraph_verify(PG_FUNCTION_ARGS) {
    rbir_inspection inspection = rbir_begin_inspection(PG_GETARG_OID(0), skgraph_build, "skgraph");
    /* The index may be newer than the transaction's snapshot, and lack rows that only it sees. */
    Snapshot snapshot = RegisterSnapshot(GetLatestSnapshot());
    rbir_sorter *notes = rbir_begin_sorter(maintenance_work_mem);
    skgraph_index index;
    table_check check = {
        &index, notes,
        AllocSetContextCreate(CurrentMemoryContext, "skgraph check", ALLOCSET_DEFAULT_SIZES)};
    skgraph_passes passes;
    int pass_count = 0;

    skgraph_open(&index, inspection.index);
    passes = skgraph_begin_passes(&index);
    do {
        check_clusters(&index, notes);
        check_entrances(&index);
        for (int scheme = 0; scheme < SKGRAPH_SCHEMES; scheme++)
            if (skgraph_layout_of(&index, scheme)->is_sliced)
                check_slice_groups(&index, skgraph_layout_of(&index, scheme), notes);
        pass_count++;
    } while (skgraph_needs_another_pass(&index, &passes));
    rbir_scan_table_as_owner(&inspection, snapshot, note_table_row, &check);
    compare_notes(&index, notes, pass_count > 1);

    MemoryContextDelete(check.row_context);
    rbir_end_sorter(notes);
    UnregisterSnapshot(snapshot);
    rbir_end_inspection(&inspection);
    PG_RETURN_BOOL(true);
}
