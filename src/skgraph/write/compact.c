/* Compacting a sliced scheme's slots. */
#include "skgraph/write/compact.h"

#include <math.h>

#include "commands/vacuum.h"
#include "storage/lmgr.h"

#include "skgraph/graph/walk.h"
#include "skgraph/storage/cluster.h"
#include "skgraph/storage/epoch.h"
#include "skgraph/storage/slice_groups.h"
#include "skgraph/storage/slots.h"

/* Room for rows that arrive meanwhile. */
#define SPARE_PART 16

/* The slice group that lies so many before the first that is scanned, or the count of them all. */
static BlockNumber go_back(skgraph_index *index, const skgraph_layout *layout, int64 *steps) {
    BlockNumber group = skgraph_first_scanned_group(index, layout);
    int64 taken = 0;

    for (; taken < *steps && group != SKGRAPH_NO_SLICE_GROUP; taken++) {
        rbir_vacuum_delay_point();
        group = skgraph_read_slice_header(index, layout, group).previous;
    }
    *steps = taken;
    return group;
}

static void close_groups_after(skgraph_index *index, const skgraph_layout *layout,
                               BlockNumber last_open) {
    rbir_change change = skgraph_begin_change(index);
    skgraph_meta_page *meta =
        rbir_change_page(&change, skgraph_lock_meta(index, BUFFER_LOCK_EXCLUSIVE));

    meta->last_open_group[layout->number] = last_open;
    rbir_finish_change(&change);

    skgraph_clear_free_slots(index, layout);
    for (BlockNumber group = last_open; group != SKGRAPH_NO_SLICE_GROUP;) {
        rbir_vacuum_delay_point();
        group = skgraph_list_slice_group(index, layout, group);
    }
}

/* One record fills the new slot, points the sketch row to it, and frees the old one. */
static void move_slot(skgraph_walk *walk, int number, skgraph_row row, const uint8 *signature) {
    skgraph_index *index = walk->index;
    const skgraph_layout *layout = walk->layout;
    rbir_change change = skgraph_begin_change(index);
    void *page =
        rbir_change_page(&change, skgraph_lock_sketches(index, layout, walk->cluster, walk->block,
                                                        BUFFER_LOCK_EXCLUSIVE));
    skgraph_row moved = row;
    void *slots = skgraph_store_signature(index, &change, layout, signature, &moved);

    skgraph_set_row(page, layout, number, moved);
    /* Only VACUUM locks two signature pages at once. */
    if (moved.block != row.block)
        slots = rbir_change_page(&change, skgraph_lock(index, row.block, BUFFER_LOCK_EXCLUSIVE,
                                                       SKGRAPH_SIGNATURE_PAGE, layout->number));
    ItemPointerSetInvalid(&skgraph_slot_in(slots, layout, row.slot)->tid);
    rbir_finish_change(&change);
}

/* The page lock keeps the rows in their places. */
static void move_closed_rows(skgraph_walk *walk) {
    const skgraph_layout *layout = walk->layout;
    Buffer buffer = skgraph_lock_step(walk, BUFFER_LOCK_SHARE);
    int count = (int)((const skgraph_header *)rbir_page(buffer))->count;
    skgraph_row rows[RBIR_MAX_SKETCH_RUN];

    for (int i = 0; i < count; i++)
        rows[i] = skgraph_get_row(rbir_page(buffer), layout, i);
    UnlockReleaseBuffer(buffer);
    for (int i = 0; i < count; i++) {
        uint8 signature[RBIR_MAX_SIGNATURE_BYTES];
        bool is_closed;

        buffer = skgraph_lock(walk->index, rows[i].block, BUFFER_LOCK_SHARE, SKGRAPH_SIGNATURE_PAGE,
                              layout->number);
        is_closed = skgraph_is_closed(walk->index, rbir_page(buffer));
        UnlockReleaseBuffer(buffer);
        if (is_closed && skgraph_read_signature(walk->index, layout, &rows[i], signature))
            move_slot(walk, i, rows[i], signature);
    }
}

static bool holds_rows(skgraph_index *index, const skgraph_layout *layout,
                       const skgraph_slice_header *first) {
    bool is_used = false;

    for (int place = 0; place < (int)first->header.count && !is_used; place++) {
        Buffer buffer = skgraph_lock_mirrored(index, layout, first, place);

        for (int slot = 0; slot < layout->slots; slot++)
            is_used |= skgraph_used_slot(rbir_page(buffer), layout, slot) != NULL;
        UnlockReleaseBuffer(buffer);
    }
    return is_used;
}

/* An insert tests for a closed page under its lock, so one found empty stays so until reopened. */
static void shorten_scans(skgraph_index *index, const skgraph_layout *layout,
                          BlockNumber last_open) {
    BlockNumber group;
    rbir_change change;
    skgraph_meta_page *meta;

    skgraph_read_meta(index);
    for (group = skgraph_first_scanned_group(index, layout); group > last_open;) {
        skgraph_slice_header first = skgraph_read_slice_header(index, layout, group);

        rbir_vacuum_delay_point();
        if (holds_rows(index, layout, &first))
            break;
        group = first.previous;
    }
    change = skgraph_begin_change(index);
    meta = rbir_change_page(&change, skgraph_lock_meta(index, BUFFER_LOCK_EXCLUSIVE));
    meta->last_used_group[layout->number] = Max(group, meta->last_open_group[layout->number]);
    rbir_finish_change(&change);
}

void skgraph_compact_slots(skgraph_index *index, const skgraph_layout *layout, int64 rows) {
    int64 needed = (rows + rows / SPARE_PART) / ((int64)SKGRAPH_MIRRORED_PAGES * layout->slots) + 1;
    int64 groups = PG_INT64_MAX;
    BlockNumber last_open;
    skgraph_walk walk;

    skgraph_read_meta(index);
    go_back(index, layout, &groups);
    if (2 * needed > groups)
        return;
    groups -= needed;
    last_open = go_back(index, layout, &groups);

    skgraph_begin_moves(index);
    close_groups_after(index, layout, last_open);
    skgraph_begin_walk(&walk, index, 1U << layout->number);
    while (skgraph_step(&walk, INFINITY)) {
        rbir_vacuum_delay_point();
        LockPage(index->relation, walk.first_block, ExclusiveLock);
        move_closed_rows(&walk);
        UnlockPage(index->relation, walk.first_block, ExclusiveLock);
    }
    skgraph_end_walk(&walk);
    shorten_scans(index, layout, last_open);
    skgraph_end_moves(index);
}
