/*
 * VACUUM: sketch rows first, by the walk, merging what has become thin, and then slots, from which
 * slice scans take rows.
 *
 * A crash in between leaves slots of dead rows. Their heap TIDs are not reused before a later
 * VACUUM has reported them dead again, which frees those slots.
 */
#include "skgraph/write/vacuum.h"

#include <math.h>

#include "commands/vacuum.h"
#include "storage/indexfsm.h"
#include "storage/lmgr.h"

#include "skgraph/storage/cluster.h"
#include "skgraph/storage/directory.h"
#include "skgraph/storage/slots.h"
#include "skgraph/graph/walk.h"
#include "skgraph/storage/epoch.h"
#include "skgraph/write/compact.h"
#include "skgraph/write/merge.h"

typedef struct vacuum_state {
    skgraph_index index;
    IndexBulkDeleteResult *stats;
    IndexBulkDeleteCallback is_dead;
    void *callback_state;
    uint32 clusters; /* those that have a tally */
    skgraph_tally *tallies;
    int64 rows[SKGRAPH_SCHEMES];
    int last_rows; /* on the page before */
} vacuum_state;

static void tally_page(vacuum_state *vacuum, const skgraph_walk *walk, int rows) {
    skgraph_tally *tally =
        walk->cluster < vacuum->clusters ? &vacuum->tallies[walk->cluster] : NULL;

    vacuum->stats->num_index_tuples += rows;
    vacuum->rows[walk->layout->number] += rows;
    if (tally && walk->block == walk->first_block)
        *tally =
            (skgraph_tally){rows, walk->layout->number, walk->next != InvalidBlockNumber, false};
    else if (tally && vacuum->last_rows + rows <= walk->layout->capacity)
        tally->has_spare_page = true;
    vacuum->last_rows = rows;
}

/* Says whether it removed a row. */
static bool vacuum_sketch_page(vacuum_state *vacuum, skgraph_walk *walk) {
    const skgraph_layout *layout = walk->layout;
    Buffer buffer = skgraph_lock_step(walk, BUFFER_LOCK_EXCLUSIVE);
    skgraph_sketch_page *page = rbir_page(buffer);
    int dead[RBIR_MAX_SKETCH_RUN], dead_count = 0;
    rbir_change change;

    /* From the end, since a removal moves the last row. */
    for (int row = (int)page->header.count - 1; row >= 0; row--) {
        ItemPointerData tid = skgraph_get_row(page, layout, row).tid;

        if (!ItemPointerIsValid(&tid))
            skgraph_report_damage(walk->index, walk->block, "a row points to no table row");
        if (vacuum->is_dead(&tid, vacuum->callback_state))
            dead[dead_count++] = row;
    }
    vacuum->stats->tuples_removed += dead_count;
    tally_page(vacuum, walk, (int)page->header.count - dead_count);
    if (dead_count == 0) {
        UnlockReleaseBuffer(buffer);
        return false;
    }

    change = skgraph_begin_change(walk->index);
    page = rbir_change_page(&change, buffer);
    for (int i = 0; i < dead_count; i++)
        skgraph_copy_row(layout, page, dead[i], page, (int)--page->header.count);
    if (walk->block == walk->first_block && page->next == InvalidBlockNumber) {
        skgraph_entry *entry = skgraph_change_entry(walk->index, &change, walk->cluster);

        entry->is_thinned = true;
        skgraph_fit_entry(entry, layout, page);
        rbir_finish_change(&change);
    } else {
        rbir_finish_change(&change);
        skgraph_forget_filling(walk->index, layout, walk->cluster, walk->first_block);
    }
    return true;
}

static bool is_freed(const skgraph_sketch_page *page) {
    return page->header.kind == SKGRAPH_SKETCH_PAGE && page->freed_in != 0;
}

static void record_free_page(vacuum_state *vacuum, BlockNumber block) {
    RecordFreeIndexPage(vacuum->index.relation, block);
    vacuum->stats->pages_deleted++;
    vacuum->stats->pages_free++;
}

static void vacuum_signature_page(vacuum_state *vacuum, BlockNumber block) {
    skgraph_index *index = &vacuum->index;
    Buffer buffer = skgraph_pin(index, block);
    skgraph_signature_page *page = rbir_page(buffer);
    rbir_change change = {0};
    const skgraph_layout *layout;

    LockBuffer(buffer, BUFFER_LOCK_EXCLUSIVE);
    if (page->header.kind != SKGRAPH_SIGNATURE_PAGE) {
        bool is_free = is_freed(rbir_page(buffer));

        UnlockReleaseBuffer(buffer);
        /* A crash may have lost it from the map. */
        if (is_free)
            record_free_page(vacuum, block);
        return;
    }
    skgraph_check_page(index, buffer, SKGRAPH_SIGNATURE_PAGE, page->header.scheme);
    layout = skgraph_layout_of(index, page->header.scheme);
    for (int slot = 0; slot < (int)page->header.count; slot++) {
        ItemPointer tid = &skgraph_slot_in(page, layout, slot)->tid;

        if (!ItemPointerIsValid(tid) || !vacuum->is_dead(tid, vacuum->callback_state))
            continue;
        if (change.count == 0) {
            change = skgraph_begin_change(index);
            page = rbir_change_page(&change, buffer);
        }
        ItemPointerSetInvalid(&skgraph_slot_in(page, layout, slot)->tid);
    }
    if (change.count == 0) {
        UnlockReleaseBuffer(buffer);
        return;
    }
    skgraph_list_free_slots(index, &change, buffer, page);
    rbir_finish_change(&change);
}

static void begin_moves_once(skgraph_index *index, bool *has_begun) {
    if (!*has_begun)
        skgraph_begin_moves(index);
    *has_begun = true;
}

static void merge(vacuum_state *vacuum) {
    skgraph_index *index = &vacuum->index;
    bool has_begun = false;

    for (uint32 cluster = 0; cluster < vacuum->clusters; cluster++) {
        if (vacuum->tallies[cluster].has_spare_page) {
            begin_moves_once(index, &has_begun);
            vacuum->stats->pages_newly_deleted += skgraph_merge_overflow(
                index, skgraph_layout_of(index, vacuum->tallies[cluster].scheme), cluster);
        }
    }
    for (int scheme = 0; scheme < SKGRAPH_SCHEMES; scheme++) {
        const skgraph_layout *layout = skgraph_layout_of(index, scheme);

        if (layout->scheme && index->meta.clustering == SKGRAPH_BALANCED &&
            skgraph_are_thin(layout, vacuum->tallies, vacuum->clusters)) {
            begin_moves_once(index, &has_begun);
            skgraph_merge_clusters(index, layout, vacuum->tallies, vacuum->clusters);
        }
    }
    skgraph_end_moves(index);
}

IndexBulkDeleteResult *skgraph_bulk_delete(IndexVacuumInfo *info, IndexBulkDeleteResult *stats,
                                           IndexBulkDeleteCallback is_dead, void *state) {
    vacuum_state vacuum = {.stats = stats ? stats : palloc0(sizeof(IndexBulkDeleteResult)),
                           .is_dead = is_dead,
                           .callback_state = state};
    skgraph_walk walk;
    double removed_before = vacuum.stats->tuples_removed;
    BlockNumber blocks;
    bool may_move;

    skgraph_open(&vacuum.index, info->index);
    vacuum.index.strategy = info->strategy;
    vacuum.stats->num_index_tuples = 0;
    vacuum.stats->pages_deleted = vacuum.stats->pages_free = 0;

    skgraph_begin_walk(&walk, &vacuum.index, SKGRAPH_ALL_SCHEMES);
    vacuum.clusters = walk.clusters;
    vacuum.tallies = palloc0(vacuum.clusters * sizeof(skgraph_tally));
    while (skgraph_step(&walk, INFINITY)) {
        bool has_removed;

        rbir_vacuum_delay_point();
        LockPage(info->index, walk.first_block, ExclusiveLock);
        has_removed = vacuum_sketch_page(&vacuum, &walk);
        UnlockPage(info->index, walk.first_block, ExclusiveLock);
        if (has_removed)
            skgraph_fit_ranges(&vacuum.index, walk.layout, walk.cluster);
    }
    skgraph_end_walk(&walk);

    /* CREATE INDEX CONCURRENTLY comes here too, only to list the rows. */
    may_move =
        vacuum.stats->tuples_removed > removed_before && skgraph_may_use_new_format(info->index);
    if (may_move)
        merge(&vacuum);
    pfree(vacuum.tallies);

    blocks = RelationGetNumberOfBlocks(info->index);
    for (BlockNumber block = SKGRAPH_META_BLOCK + 1; block < blocks; block++) {
        rbir_vacuum_delay_point();
        vacuum_signature_page(&vacuum, block);
    }
    if (vacuum.stats->pages_free > 0)
        IndexFreeSpaceMapVacuum(info->index);
    for (int scheme = 0; scheme < SKGRAPH_SCHEMES && may_move; scheme++)
        if (skgraph_layout_of(&vacuum.index, scheme)->is_sliced)
            skgraph_compact_slots(&vacuum.index, skgraph_layout_of(&vacuum.index, scheme),
                                  vacuum.rows[scheme]);
    return vacuum.stats;
}

IndexBulkDeleteResult *skgraph_vacuum_cleanup(IndexVacuumInfo *info, IndexBulkDeleteResult *stats) {
    skgraph_index index;

    /* An earlier VACUUM may have been stopped. ANALYZE alone must not act as one. */
    if (!info->analyze_only) {
        skgraph_open(&index, info->index);
        skgraph_end_moves(&index);
    }
    if (stats) {
        stats->num_pages = RelationGetNumberOfBlocks(info->index);
        /* Rows inserted during the walk are counted too. */
        if (!info->estimated_count)
            stats->num_index_tuples = Min(stats->num_index_tuples, info->num_heap_tuples);
    }
    return stats;
}
