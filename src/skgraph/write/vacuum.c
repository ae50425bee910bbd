/*
 * VACUUM: sketch rows first, by the walk, and then slots, from which slice scans take rows.
 *
 * A crash in between leaves slots of dead rows. Their heap TIDs are not reused before a later
 * VACUUM has reported them dead again, which frees those slots.
 */
#include "skgraph/write/vacuum.h"

#include <math.h>

#include "commands/vacuum.h"
#include "storage/lmgr.h"

#include "skgraph/storage/cluster.h"
#include "skgraph/storage/directory.h"
#include "skgraph/storage/slots.h"
#include "skgraph/graph/walk.h"

typedef struct vacuum_state {
    skgraph_index index;
    IndexBulkDeleteResult *stats;
    IndexBulkDeleteCallback is_dead;
    void *callback_state;
} vacuum_state;

static void remove_row(void *page, const skgraph_layout *layout, int row) {
    int last = (int)--((skgraph_header *)page)->count;

    memmove(skgraph_head_in(page, layout, row), skgraph_head_in(page, layout, last),
            layout->head_bytes);
    memmove(skgraph_tail_in(page, layout, row), skgraph_tail_in(page, layout, last),
            layout->tail_bytes);
    skgraph_rows_in(page, layout)[row] = skgraph_rows_in(page, layout)[last];
}

/* Makes inserts look for room from the cluster's first page again. */
static void reset_filling(skgraph_walk *walk) {
    Buffer buffer = skgraph_lock_sketches(walk->index, walk->layout, walk->cluster,
                                          walk->first_block, BUFFER_LOCK_EXCLUSIVE);
    rbir_change change;

    if (((const skgraph_sketch_page *)rbir_page(buffer))->filling == InvalidBlockNumber) {
        UnlockReleaseBuffer(buffer);
        return;
    }
    change = skgraph_begin_change(walk->index);
    ((skgraph_sketch_page *)rbir_change_page(&change, buffer))->filling = InvalidBlockNumber;
    rbir_finish_change(&change);
}

static void vacuum_sketch_page(vacuum_state *vacuum, skgraph_walk *walk) {
    const skgraph_layout *layout = walk->layout;
    Buffer buffer = skgraph_lock_step(walk, BUFFER_LOCK_EXCLUSIVE);
    skgraph_sketch_page *page = rbir_page(buffer);
    int dead[RBIR_MAX_SKETCH_RUN], dead_count = 0;
    rbir_change change;

    /* From the end, since a removal moves the last row. */
    for (int row = (int)page->header.count - 1; row >= 0; row--) {
        ItemPointer tid = &skgraph_rows_in(page, layout)[row].tid;

        if (!ItemPointerIsValid(tid))
            skgraph_report_damage(walk->index, walk->block, "a row points to no table row");
        if (vacuum->is_dead(tid, vacuum->callback_state))
            dead[dead_count++] = row;
    }
    vacuum->stats->tuples_removed += dead_count;
    vacuum->stats->num_index_tuples += (int)page->header.count - dead_count;
    if (dead_count == 0) {
        UnlockReleaseBuffer(buffer);
        return;
    }

    change = skgraph_begin_change(walk->index);
    page = rbir_change_page(&change, buffer);
    for (int i = 0; i < dead_count; i++)
        remove_row(page, layout, dead[i]);
    if (walk->block == walk->first_block && page->next == InvalidBlockNumber) {
        skgraph_entry *entry = skgraph_change_entry(walk->index, &change, walk->cluster);

        entry->is_thinned = true;
        skgraph_fit_entry(entry, layout, page);
        rbir_finish_change(&change);
    } else {
        rbir_finish_change(&change);
        reset_filling(walk);
    }
}

static void vacuum_signature_page(vacuum_state *vacuum, BlockNumber block) {
    skgraph_index *index = &vacuum->index;
    Buffer buffer = skgraph_pin(index, block);
    skgraph_signature_page *page = rbir_page(buffer);
    rbir_change change = {0};
    const skgraph_layout *layout;

    LockBuffer(buffer, BUFFER_LOCK_EXCLUSIVE);
    if (page->header.kind != SKGRAPH_SIGNATURE_PAGE) {
        UnlockReleaseBuffer(buffer);
        return;
    }
    skgraph_check_page(index, buffer, SKGRAPH_SIGNATURE_PAGE, page->header.scheme);
    layout = skgraph_layout_of(page->header.scheme);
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

IndexBulkDeleteResult *skgraph_bulk_delete(IndexVacuumInfo *info, IndexBulkDeleteResult *stats,
                                           IndexBulkDeleteCallback is_dead, void *state) {
    vacuum_state vacuum = {.stats = stats ? stats : palloc0(sizeof(IndexBulkDeleteResult)),
                           .is_dead = is_dead,
                           .callback_state = state};
    skgraph_walk walk;
    BlockNumber blocks;

    skgraph_open(&vacuum.index, info->index);
    vacuum.index.strategy = info->strategy;
    vacuum.stats->num_index_tuples = 0;

    skgraph_begin_walk(&walk, &vacuum.index, SKGRAPH_ALL_SCHEMES);
    while (skgraph_step(&walk, INFINITY)) {
        rbir_vacuum_delay_point();
        LockPage(info->index, walk.first_block, ExclusiveLock);
        vacuum_sketch_page(&vacuum, &walk);
        UnlockPage(info->index, walk.first_block, ExclusiveLock);
    }
    skgraph_end_walk(&walk);

    blocks = RelationGetNumberOfBlocks(info->index);
    for (BlockNumber block = SKGRAPH_META_BLOCK + 1; block < blocks; block++) {
        rbir_vacuum_delay_point();
        vacuum_signature_page(&vacuum, block);
    }
    return vacuum.stats;
}

IndexBulkDeleteResult *skgraph_vacuum_cleanup(IndexVacuumInfo *info, IndexBulkDeleteResult *stats) {
    if (stats) {
        stats->num_pages = RelationGetNumberOfBlocks(info->index);
        /* Rows inserted during the walk are counted too. */
        if (!info->estimated_count)
            stats->num_index_tuples = Min(stats->num_index_tuples, info->num_heap_tuples);
    }
    return stats;
}
